import {
  BookOpen,
  ChevronsUpDown,
  Command,
  LockKeyhole,
  LogOut,
  Monitor,
  Moon,
  ServerCog,
  Sun,
  UserRoundPen,
  Users,
} from "lucide-preact";
import { boot } from "../api/boot";
import { me, signOut, switchTenant } from "../state/session";
import { chooseTheme, theme } from "../state/theme";
import { openDialog } from "../ui/dialogs";
import { initial } from "../ui/format";
import { Menu, MenuItem } from "../ui/menu";
import { NameForm } from "./name-form";
import { openPalette } from "./palette";

const THEMES = [
  ["system", "Match the system", Monitor],
  ["light", "Light", Sun],
  ["dark", "Dark", Moon],
] as const;

export function AccountMenu() {
  const { name, email, tenant, tenants, sso_tenants } = me.value;
  const trigger = (
    <>
      <span class="avatar" data-initial={initial(name || email)} />
      <span class="account-names">
        <bdi class="clip">{name || email}</bdi>{" "}
        <small class="clip">
          <bdi>{tenant.name}</bdi>
        </small>
      </span>
      <ChevronsUpDown />
    </>
  );
  return (
    <Menu label={`Account: ${name || email}, ${tenant.name}`} class="account" trigger={trigger}>
      {tenants.length + sso_tenants.length > 1 && (
        <>
          {tenants.map(({ id, name }) => (
            <MenuItem key={id} icon={Users} checked={id === tenant.id} onSelect={() => switchTenant(id)}>
              {name}
            </MenuItem>
          ))}
          {sso_tenants.map(({ id, name, slug }) => (
            <MenuItem key={id} icon={Users} detail="By single sign-on" href={`/sso/${slug}/`}>
              {name}
            </MenuItem>
          ))}
          <hr />
        </>
      )}
      {boot.chat && (
        <MenuItem icon={Command} onSelect={openPalette}>
          Commands and shortcuts
        </MenuItem>
      )}
      {boot.operatorPages && (
        <MenuItem icon={ServerCog} href={boot.operatorPages}>
          Manage tenants
        </MenuItem>
      )}
      <MenuItem icon={BookOpen} href={boot.urls.apiDocs}>
        API reference
      </MenuItem>
      <hr />
      {THEMES.map(([value, label, icon]) => (
        <MenuItem key={value} icon={icon} checked={theme.value === value} onSelect={() => chooseTheme(value)}>
          {label}
        </MenuItem>
      ))}
      <hr />
      <MenuItem icon={UserRoundPen} onSelect={() => openDialog("Your name", <NameForm />)}>
        Your name
      </MenuItem>
      <MenuItem icon={LockKeyhole} href={boot.urls.changePassword}>
        Change password
      </MenuItem>
      <MenuItem icon={LogOut} onSelect={signOut}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
