import { signal } from "@preact/signals";
import { KeyRound, ShieldCheck, Users } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { type ApiError, api, asApiError, request } from "../api/client";
import type { SignIn as SignInPolicy } from "../api/types";
import { isAdmin, me } from "../state/session";
import { useAction } from "../ui/action";
import { CopyButton } from "../ui/copy";
import { confirmThen } from "../ui/dialogs";
import { capitalised } from "../ui/format";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { LoadFailure, Skeleton } from "../ui/states";
import { toast, toastError } from "../ui/toasts";
import { Heading, Row } from "./layout";
import { RoleOptions } from "./role-options";

/** Lowest first, so that a group in two lists gets the higher role. */
const GROUP_ROLES = ["member", "auditor", "admin"];
const policy = signal<SignInPolicy | null>(null);
const failure = signal<ApiError | null>(null);

async function load(): Promise<void> {
  failure.value = null;
  try {
    policy.value = await api.get<SignInPolicy>("sign-in/");
  } catch (error) {
    failure.value = asApiError(error);
  }
}

const Address = ({ label, url }: { label: string; url: string }) => (
  <fieldset class="field">
    <legend>{label}</legend>
    <div class="secret">
      <code>{url}</code>
      <CopyButton label={`Copy: ${label}`} text={() => url} />
    </div>
  </fieldset>
);

function providerFrom(data: FormData) {
  // A line each: an LDAP group's name has commas in it.
  const groups = (role: string) => text(data, role).match(/\S.*/g) ?? [];
  return {
    issuer: text(data, "issuer"),
    client_id: text(data, "client_id"),
    client_secret: text(data, "client_secret") || undefined,
    scopes: text(data, "scopes") || undefined,
    groups_claim: text(data, "groups_claim") || undefined,
    create_groups: data.has("create_groups"),
    group_roles: Object.fromEntries(GROUP_ROLES.flatMap((role) => groups(role).map((name) => [name, role]))),
    default_role: text(data, "default_role"),
    domains: text(data, "domains").match(/[^\s,;]+/g) ?? [],
  };
}

function ProviderForm({ sso, sso_url, redirect_uri }: SignInPolicy) {
  const action = useAction();
  const submit = async (data: FormData) => {
    await request("PUT", "sign-in/sso/", providerFrom(data));
    await load();
    toast("Saved.");
  };
  const remove = () =>
    confirmThen({
      title: "Turn off single sign-on?",
      text: "Passwords then work for everyone. People who have no password will need a password link from an admin.",
      verb: "Turn off",
      run: () => api.delete("sign-in/sso/").then(load),
    });
  const line = (label: string, name: string, value = "", hint = "", more = {}) => (
    <Field label={label} name={name} hint={hint} error={action.error}>
      {(control) => <input {...control} defaultValue={value} spellcheck={false} {...more} />}
    </Field>
  );
  const groupsOf = (role: string) =>
    Object.keys(sso?.group_roles ?? {}).filter((group) => sso?.group_roles[group] === role);
  const secretHint = sso?.has_client_secret ? "Stored. Leave empty to keep it." : "Stored encrypted.";
  return (
    <Form action={action} submit={submit} class="form card padded">
      <Address label="Redirect address, to register at the provider" url={redirect_uri} />
      {line("Issuer", "issuer", sso?.issuer, "Such as https://id.example.com/realms/team.", {
        required: true,
      })}
      <div class="pair">
        {line("Client id", "client_id", sso?.client_id, "", { required: true })}
        {line("Client secret", "client_secret", "", secretHint, {
          type: "password",
          autocomplete: "new-password",
        })}
      </div>
      <div class="pair">
        {line("Scopes", "scopes", sso?.scopes ?? "openid email profile", "Some providers need groups too.")}
        {line("Groups claim", "groups_claim", sso?.groups_claim ?? "groups")}
      </div>
      <Check
        name="create_groups"
        label="Make a group for each name in the claim"
        hint="Everyone in the team sees a group’s name and members. Leave this off if SCIM sends the groups."
        on={sso?.create_groups ?? true}
      />
      <div class="pair">
        {GROUP_ROLES.map((role) => (
          <Field key={role} label={`${capitalised(role)} groups`} name={role} hint="One on each line.">
            {(control) => <textarea {...control} rows={2} defaultValue={groupsOf(role).join("\n")} />}
          </Field>
        ))}
      </div>
      <div class="pair">
        <Field
          label="Everyone else"
          name="default_role"
          hint="With a role here, anyone at the listed domains can join."
          error={action.error}
        >
          {(control) => (
            <select {...control}>
              <option value="">Is refused</option>
              <RoleOptions chosen={sso?.default_role} />
            </select>
          )}
        </Field>
        {line(
          "Email domains",
          "domains",
          sso?.domains.join(", "),
          "Only these are let in; * is any. For Google, give the Workspace’s domain. With none, a newcomer needs a group or an invitation.",
        )}
      </div>
      {sso && <Address label="Sign-in link, for your members" url={sso_url} />}
      <FormError
        error={action.error}
        shown={["issuer", "client_id", "client_secret", "scopes", "groups_claim", "default_role", "domains"]}
      />
      <div class="actions">
        {sso && (
          <button type="button" class="button" onClick={remove}>
            Turn off
          </button>
        )}
        <Submit action={action}>Save</Submit>
      </div>
    </Form>
  );
}

function Requirement({ require_second_factor: on }: SignInPolicy) {
  const toggle = () => api.patch("sign-in/", { require_second_factor: !on }).then(load, toastError);
  const detail = on
    ? "Members must set it up before they can go on. Tokens and apps are not affected."
    : "Each member chooses for themselves.";
  return (
    <Row lead={<Users />} title="The team" tags={on && <span class="tag">Required</span>} detail={detail}>
      <button type="button" class="button small" onClick={toggle}>
        {on ? "Make optional" : "Require it"}
      </button>
    </Row>
  );
}

function SsoRequirement({ require_sso: on, owners_with_password }: SignInPolicy) {
  const set = () => api.patch("sign-in/", { require_sso: !on }).then(load);
  const ask = () =>
    confirmThen({
      title: "Require single sign-on?",
      text: "Everyone but an owner who signed in with a password must sign in again, through the provider. Tokens and apps keep working.",
      verb: "Require it",
      run: set,
    });
  const required = owners_with_password
    ? "If the provider is down, an owner can still enter with a password. That is audited."
    : "No owner has a password, so nobody can enter if the provider is down.";
  return (
    <ul class="card">
      <Row
        lead={<KeyRound />}
        title="Single sign-on only"
        tags={on && <span class="tag">Required</span>}
        detail={on ? required : "A password still works for whoever has one."}
      >
        <button type="button" class="button small" onClick={on ? () => set().catch(toastError) : ask}>
          {on ? "Allow passwords" : "Require"}
        </button>
      </Row>
    </ul>
  );
}

export function SignIn() {
  useEffect(() => void (isAdmin.value && load()), []);
  const current = isAdmin.value ? policy.value : null;
  return (
    <>
      {me.value.notices.map((notice) => (
        <p key={notice} class="notice warning account-notice">
          {notice}
        </p>
      ))}
      <Heading title="Two-step sign-in">A code from an authenticator app, asked for at each sign-in.</Heading>
      <ul class="card">
        <Row lead={<ShieldCheck />} title="Your account" detail="Set it up, or make new recovery codes.">
          <a class="button small" href="/accounts/two-step/">
            Manage
          </a>
        </Row>
        {current && <Requirement {...current} />}
      </ul>
      {isAdmin.value && (
        <>
          <Heading title="Single sign-on">
            Through any OpenID Connect provider. It opens this team and no other.
          </Heading>
          {failure.value && <LoadFailure error={failure.value} retry={load} />}
          {current?.sso && <SsoRequirement {...current} />}
          {current ? <ProviderForm key={!current.sso} {...current} /> : !failure.value && <Skeleton />}
        </>
      )}
    </>
  );
}
