import { ChevronDown, Gift, KeyRound, UserMinus } from "lucide-preact";
import { boot, inAdmin } from "../api/boot";
import { api } from "../api/client";
import type { Link, Member, Profile, SecondAdmin } from "../api/types";
import { byName, profiles } from "../state/profiles";
import { isAdmin, loadMe, me } from "../state/session";
import { useAction } from "../ui/action";
import { confirmThen, showSecret } from "../ui/dialogs";
import { capitalised, day, initial } from "../ui/format";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { MemberList } from "../ui/member-list";
import { Menu, MenuItem } from "../ui/menu";
import { Loaded } from "../ui/states";
import { toast, toastError } from "../ui/toasts";
import { Invitations, InviteButton } from "./invitations";
import { Heading, Row } from "./layout";
import { grantableRoles, ROLES } from "./roles";

interface Props {
  member: Member;
  reload(): Promise<void>;
}

const manages = (role: Member["role"]) => role === "owner" || role === "admin";

function Manage({ member, reload }: Props) {
  const url = `members/${member.id}/`;
  const myself = member.id === me.value.id;
  const name = member.name || member.email;
  const departureWarning = async () =>
    manages(member.role) ? (await api.get<SecondAdmin>("second-admin/")).warning : "";
  const setRole = async (role: Member["role"]) => {
    const run = () => api.patch(url, { role }).then(() => Promise.all([reload(), loadMe()]));
    const warning = manages(role) ? "" : await departureWarning();
    if (!warning) return run();
    confirmThen({ title: `Change the role of ${name}?`, text: warning, verb: "Change the role", run });
  };
  const passwordLink = () =>
    api.post<Partial<Link>>(`${url}password-link/`).then(({ link }) => {
      if (!link) return toast(`A link is being mailed to ${member.email}.`);
      showSecret(
        "Password link",
        `Whoever opens this link can set the password of ${member.email}. Send it only to them. They are told that you made it.`,
        link,
      );
    }, toastError);
  const remove = async () =>
    confirmThen({
      title: myself ? "Leave this team?" : `Remove ${name}?`,
      text: `Access ends at once, for open pages and API tokens too. Services that they made need a new secret. The chats are kept. ${await departureWarning()}`.trim(),
      verb: myself ? "Leave" : "Remove",
      run: () => api.delete(url).then(myself ? () => location.assign("/") : reload),
    });
  const trigger = (
    <>
      {capitalised(member.role)}
      <ChevronDown />
    </>
  );
  return (
    <Menu
      label={`${capitalised(member.role)}: manage ${member.email}`}
      class="chip outlined"
      trigger={trigger}
    >
      {grantableRoles().map((role) => (
        <MenuItem
          key={role}
          checked={role === member.role}
          detail={ROLES[role]}
          onSelect={() => setRole(role).catch(toastError)}
        >
          {capitalised(role)}
        </MenuItem>
      ))}
      <hr />
      {!myself && (
        <MenuItem icon={KeyRound} onSelect={passwordLink}>
          {boot.mail ? "Mail a password link" : "Make a password link"}
        </MenuItem>
      )}
      <MenuItem icon={Gift} href={inAdmin(`/admin/offboarding/offboarding/member/${member.id}/`)}>
        Offboard, and hand over their work
      </MenuItem>
      <MenuItem icon={UserMinus} danger onSelect={() => remove().catch(toastError)}>
        {myself ? "Leave the team" : "Remove from the team"}
      </MenuItem>
    </Menu>
  );
}

function MemberRow({ member, reload }: Props) {
  const title = member.name || member.email;
  const mark = member.id === me.value.id ? "You" : member.awaiting_link_since && "Link not used yet";
  return (
    <Row
      lead={initial(title)}
      title={title}
      tags={mark && <span class="tag">{mark}</span>}
      detail={`${member.name ? `${member.email} · joined` : "Joined"} ${day(member.created_at)}`}
    >
      {isAdmin.value && grantableRoles().includes(member.role) ? (
        <Manage member={member} reload={reload} />
      ) : (
        <span class="hint">{capitalised(member.role)}</span>
      )}
    </Row>
  );
}

function TeamForm({ shared }: { shared: Profile[] }) {
  const action = useAction();
  const { tenant } = me.value;
  const submit = async (data: FormData) => {
    await api.patch("tenant/", {
      name: text(data, "name"),
      default_profile: text(data, "default_profile") || null,
      record_gateway: data.has("record_gateway"),
    });
    await Promise.all([loadMe(), profiles.load()]);
    toast("Saved.");
  };
  return (
    <Form action={action} submit={submit} class="form card padded">
      <div class="pair">
        <Field label="Team name" name="name" error={action.error}>
          {(control) => <input {...control} required dir="auto" defaultValue={tenant.name} />}
        </Field>
        <Field
          label="Default model"
          name="default_profile"
          hint="A shared model, so that a new member can chat at once."
          error={action.error}
        >
          {(control) => (
            <select {...control}>
              <option value="">None</option>
              {shared.map(({ id, name }) => (
                <option key={id} value={id} selected={id === tenant.default_profile}>
                  {name}
                </option>
              ))}
            </select>
          )}
        </Field>
      </div>
      <Check
        name="record_gateway"
        label="Record gateway calls"
        hint="Keeps the requests and answers of calls with no session. Members can see this setting."
        on={tenant.record_gateway}
      />
      <FormError error={action.error} shown={["name", "default_profile"]} />
      <div class="actions">
        <Submit action={action}>Save</Submit>
      </div>
    </Form>
  );
}

export function Members() {
  return (
    <>
      <Heading title="Members" action={isAdmin.value && <InviteButton />}>
        The people in <bdi>{me.value.tenant.name}</bdi>. New ones join by invitation.
      </Heading>
      <MemberList>
        {(rows, reload) => (
          <ul class="card">
            {rows.map((member) => (
              <MemberRow key={member.id} member={member} reload={reload} />
            ))}
          </ul>
        )}
      </MemberList>
      {isAdmin.value && (
        <>
          <Invitations />
          <Heading title="Team">What everyone here sees and starts with.</Heading>
          <Loaded from={profiles}>
            {(rows) => <TeamForm shared={byName(rows.filter((row) => row.shared))} />}
          </Loaded>
        </>
      )}
    </>
  );
}
