import { AppWindow, Bot, Ellipsis, KeyRound, Pencil, Plus, Trash2 } from "lucide-preact";
import { api } from "../api/client";
import type { Grant, Service, ServiceSecret } from "../api/types";
import { Pages } from "../state/pages";
import { isAdmin, me } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog, showSecret } from "../ui/dialogs";
import { capitalised, day, plural } from "../ui/format";
import { Check, Field, Fieldset, Form, FormError, Submit, Switch, text, wholeNumber } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";
import { Empty, Paged } from "../ui/states";
import { Heading, Row } from "./layout";
import { RoleOptions } from "./role-options";

const grants = new Pages<Grant>("grants/");
const services = new Pages<Service>("services/");
const USUAL_SCOPES = ["conversations:read", "conversations:write", "profiles:read"];

const usage = ({ last_used_at }: Grant | Service) =>
  last_used_at ? `last used ${day(last_used_at)}` : "never used";

function GrantRow({ grant }: { grant: Grant }) {
  const revoke = () =>
    confirmThen({
      title: `Revoke ${grant.name}?`,
      text: "The app loses access at once, and its open sockets are closed. It can ask you again.",
      verb: "Revoke",
      run: () => api.delete(`grants/${grant.id}/`).then(grants.load),
    });
  const detail = (
    <>
      Allowed {day(grant.created_at)} · {usage(grant)}
      <br />
      {grant.scopes.join(", ")}
    </>
  );
  return (
    <Row lead={<AppWindow />} title={grant.name} detail={detail}>
      <button type="button" class="button small" onClick={revoke}>
        Revoke
      </button>
    </Row>
  );
}

function showCredentials({ client_id, client_secret }: ServiceSecret) {
  void services.load();
  const advice = (
    <>
      Its client id is <code>{client_id}</code>. Copy the secret now: it cannot be shown again.
    </>
  );
  showSecret("The service’s secret", advice, client_secret);
}

function ServiceForm({ service }: { service?: Service }) {
  const action = useAction();
  const submit = (data: FormData) => {
    const fields = {
      name: text(data, "name"),
      role: text(data, "role"),
      scopes: data.getAll("scopes"),
      turns_at_once: wholeNumber(data, "turns_at_once"),
    };
    return service
      ? api.patch(`services/${service.id}/`, fields).then(services.load).then(closeDialog)
      : api.post<ServiceSecret>("services/", fields).then(showCredentials);
  };
  const scopes: string[] = service?.scopes ?? USUAL_SCOPES;
  return (
    <Form action={action} submit={submit}>
      <div class="pair">
        <Field label="Name" name="name" hint="As the audit log will show it." error={action.error}>
          {(control) => <input {...control} required dir="auto" defaultValue={service?.name} />}
        </Field>
        <Field label="Role" name="role" error={action.error}>
          {(control) => (
            <select {...control}>
              <RoleOptions chosen={service?.role ?? "member"} />
            </select>
          )}
        </Field>
      </div>
      <Fieldset legend="Scopes" name="scopes">
        <div class="picker">
          {me.value.scopes.map((scope) => (
            <Check key={scope} name="scopes" value={scope} label={scope} on={scopes.includes(scope)} />
          ))}
        </div>
        {service && <p class="hint">Taking one away revokes the service’s tokens. It can fetch new ones.</p>}
      </Fieldset>
      <Field
        label="Turns at once"
        name="turns_at_once"
        hint="Further ones wait. Empty is the server’s limit."
      >
        {(control) => <input {...control} inputMode="numeric" defaultValue={service?.turns_at_once ?? ""} />}
      </Field>
      <FormError error={action.error} shown={["name", "role"]} />
      <DialogActions>
        <Submit action={action}>{service ? "Save" : "Make the service"}</Submit>
      </DialogActions>
    </Form>
  );
}

function ServiceRow({ service }: { service: Service }) {
  const url = `services/${service.id}/`;
  const renew = () =>
    confirmThen({
      title: `Replace the secret of ${service.name}?`,
      text: "The old secret and its tokens stop working at once.",
      verb: "Replace",
      // The question closes whichever dialog is open once it is done, so the secret is shown after that.
      run: () =>
        api.post<ServiceSecret>(`${url}secret/`).then((made) => setTimeout(showCredentials, 0, made)),
    });
  const remove = () =>
    confirmThen({
      title: `Remove ${service.name}?`,
      text: "Access ends at once. Its chats are kept.",
      verb: "Remove",
      run: () => api.delete(url).then(services.load),
    });
  const detail = (
    <>
      <code>{service.client_id}</code> · {usage(service)}
      {service.turns_at_once && ` · ${plural(service.turns_at_once, "turn")} at once`}
      <br />
      {service.scopes.join(", ")}
      <Switch
        label="Find standing rules in its new chats"
        on={service.find_rules}
        set={(find_rules) => api.patch(url, { find_rules }).then(services.load)}
      />
    </>
  );
  const role = (
    <span class="tag">{service.secret_revoked ? "Needs a new secret" : capitalised(service.role)}</span>
  );
  return (
    <Row lead={<Bot />} title={service.name} tags={role} detail={detail}>
      <Menu label={`Manage ${service.name}`} class="icon-button" trigger={<Ellipsis />}>
        <MenuItem
          icon={Pencil}
          onSelect={() => openDialog("Edit the service", <ServiceForm service={service} />)}
        >
          Edit
        </MenuItem>
        <MenuItem icon={KeyRound} onSelect={renew}>
          New secret
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={remove}>
          Remove
        </MenuItem>
      </Menu>
    </Row>
  );
}

function Services() {
  const add = (
    <button type="button" class="button primary" onClick={() => openDialog("New service", <ServiceForm />)}>
      <Plus />
      New service
    </button>
  );
  return (
    <>
      <Heading title="Services" action={add}>
        A service acts as itself, not as a person. It fetches tokens from <code>/oauth/api/token</code> with
        OAuth client credentials.
      </Heading>
      <Paged from={services}>
        {(rows) =>
          rows.length > 0 && (
            <ul class="card">
              {rows.map((service) => (
                <ServiceRow key={service.id} service={service} />
              ))}
            </ul>
          )
        }
      </Paged>
    </>
  );
}

export function Apps() {
  return (
    <>
      <Heading title="Your apps">
        The apps that you have allowed to act as you in <bdi>{me.value.tenant.name}</bdi>.
      </Heading>
      <Paged from={grants} onRequest>
        {(rows) =>
          rows.length ? (
            <ul class="card">
              {rows.map((grant) => (
                <GrantRow key={grant.id} grant={grant} />
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon={AppWindow} title="No apps yet">
                <p>An MCP or OAuth client shows here once you allow it.</p>
              </Empty>
            </div>
          )
        }
      </Paged>
      {isAdmin.value && <Services />}
    </>
  );
}
