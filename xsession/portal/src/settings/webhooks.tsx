import { Ellipsis, KeyRound, Pause, Pencil, Play, Plus, Trash2, WebhookIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Webhook, WebhookSecret } from "../api/types";
import { Listing } from "../state/listing";
import { memberName } from "../state/members";
import { isAdmin } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog, showSecret } from "../ui/dialogs";
import { Check, Field, Fieldset, Form, FormError, Submit, text } from "../ui/forms";
import { MemberList } from "../ui/member-list";
import { Menu, MenuItem } from "../ui/menu";
import { Empty, Loaded, Notice } from "../ui/states";
import { toastError } from "../ui/toasts";
import { Heading, Row } from "./layout";
import { showDeliveries } from "./webhook-deliveries";

const webhooks = new Listing<Webhook>("webhooks/");

const EVENTS: Record<Webhook["events"][number], string> = {
  "turn.ended": "A turn ends",
  "tool_call.waiting": "A tool call waits for approval",
  "session.reported": "A session gets a report",
  "archive.stored": "A conversation is archived",
  "archive.restored": "A conversation is restored",
  "archive.failed": "Archiving or restoring fails",
  "audit.recorded": "The audit log gets a row",
};

/** The rest of an address may be a secret, which a list should not show. */
const hostOf = ({ url }: Webhook) => (url ? new URL(url).host : "No address");
const nameOf = (webhook: Webhook) => webhook.name || hostOf(webhook);

function showKey({ secret }: WebhookSecret) {
  const advice = "The receiver checks each signature with it. Copy it now: it cannot be shown again.";
  showSecret("The webhook’s secret", advice, secret);
}

function WhoseWork({ member, choose }: { member: string | null; choose(id: string | null): void }) {
  const option = (id: string | null, label: string) => (
    <label key={id} class="check">
      <input type="radio" name="member" checked={id === member} onChange={() => choose(id)} />
      <span>{label}</span>
    </label>
  );
  return (
    <Fieldset
      legend="Whose work"
      name="member"
      hint={member ? `Only that of ${memberName(member)}.` : undefined}
    >
      <div class="picker">
        {option(null, "Everyone’s")}
        <MemberList services>
          {(rows) => rows.map(({ id, email, name }) => option(id, email || name))}
        </MemberList>
      </div>
    </Fieldset>
  );
}

function WebhookForm({ webhook }: { webhook?: Webhook }) {
  const action = useAction();
  const [member, setMember] = useState(webhook?.member ?? null);
  const submit = async (data: FormData) => {
    const fields = {
      name: text(data, "name"),
      url: text(data, "url"),
      events: data.getAll("events"),
      member,
    };
    if (webhook) await api.patch(`webhooks/${webhook.id}/`, fields).then(closeDialog);
    else await api.post<WebhookSecret>("webhooks/", fields).then(showKey);
    await webhooks.load();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Address" name="url" hint="Each event is a signed POST to it.">
        {(control) => <input {...control} required inputMode="url" defaultValue={webhook?.url} />}
      </Field>
      <Field label="Name" name="name">
        {(control) => <input {...control} dir="auto" defaultValue={webhook?.name} />}
      </Field>
      <Fieldset legend="Events" name="events">
        <div class="picker">
          {Object.entries(EVENTS).map(([event, label]) => (
            <Check
              key={event}
              name="events"
              value={event}
              label={label}
              on={webhook ? webhook.events.some((each) => each === event) : event !== "audit.recorded"}
            />
          ))}
        </div>
      </Fieldset>
      <WhoseWork member={member} choose={setMember} />
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>{webhook ? "Save" : "Add the webhook"}</Submit>
      </DialogActions>
    </Form>
  );
}

const edit = (webhook?: Webhook) =>
  openDialog(webhook ? "Edit the webhook" : "New webhook", <WebhookForm webhook={webhook} />);

function WebhookRow({ webhook }: { webhook: Webhook }) {
  const url = `webhooks/${webhook.id}/`;
  const name = nameOf(webhook);
  const toggle = () => api.patch(url, { enabled: !webhook.enabled }).then(webhooks.load, toastError);
  const renew = () =>
    confirmThen({
      title: `Replace the secret of ${name}?`,
      text: "For a day, each event is signed with the old secret too.",
      verb: "Replace",
      // The question closes whichever dialog is open once it is done, so the secret is shown after that.
      run: () => api.post<WebhookSecret>(`${url}secret/`).then((made) => setTimeout(showKey, 0, made)),
    });
  const remove = () =>
    confirmThen({
      title: `Remove ${name}?`,
      text: "Events that have not arrived yet are dropped.",
      verb: "Remove",
      run: () => api.delete(url).then(webhooks.load),
    });
  const detail = (
    <>
      {webhook.name && `${hostOf(webhook)} · `}
      {webhook.events.length === Object.keys(EVENTS).length ? "All events" : webhook.events.join(", ")}
      {webhook.member && ` · only ${memberName(webhook.member)}`}
      {webhook.problem && <p class="field-error">{webhook.problem}</p>}
    </>
  );
  return (
    <Row
      lead={<WebhookIcon />}
      title={name}
      tags={!webhook.enabled && <span class="tag">Off</span>}
      detail={detail}
    >
      <button type="button" class="button small" onClick={() => showDeliveries(webhook, name)}>
        Deliveries
      </button>
      <Menu label={`Manage ${name}`} class="icon-button" trigger={<Ellipsis />}>
        <MenuItem icon={Pencil} onSelect={() => edit(webhook)}>
          Edit
        </MenuItem>
        <MenuItem icon={webhook.enabled ? Pause : Play} onSelect={toggle}>
          {webhook.enabled ? "Switch off" : "Switch on"}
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

export function Webhooks() {
  const add = isAdmin.value && (
    <button type="button" class="button primary" onClick={() => edit()}>
      <Plus />
      New webhook
    </button>
  );
  return (
    <>
      <Heading title="Webhooks" action={add}>
        Tell a program what happens in this team. Events carry ids, never text.
      </Heading>
      {isAdmin.value ? (
        <Loaded from={webhooks}>
          {(rows) =>
            rows.length ? (
              <ul class="card">
                {rows.map((webhook) => (
                  <WebhookRow key={webhook.id} webhook={webhook} />
                ))}
              </ul>
            ) : (
              <div class="card">
                <Empty icon={WebhookIcon} title="No webhooks yet">
                  <p>Add an address, and it is told when a turn ends or a call waits.</p>
                </Empty>
              </div>
            )
          }
        </Loaded>
      ) : (
        <Notice>Only an admin can see and add webhooks.</Notice>
      )}
    </>
  );
}
