import { Mail, UserPlus } from "lucide-preact";
import { boot } from "../api/boot";
import { api } from "../api/client";
import type { Invitation, NewInvitation } from "../api/types";
import { Pages } from "../state/pages";
import { useAction } from "../ui/action";
import { confirmThen, DialogActions, openDialog, showSecret } from "../ui/dialogs";
import { capitalised, day } from "../ui/format";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { Paged } from "../ui/states";
import { Heading, Row } from "./layout";
import { grantableRoles, ROLES } from "./roles";

const invitations = new Pages<Invitation>("invitations/");

function InviteForm() {
  const action = useAction();
  const submit = async (data: FormData) => {
    const fields = { email: text(data, "email"), role: text(data, "role") };
    const made = await api.post<NewInvitation>("invitations/", fields);
    void invitations.load();
    const way = made.mailed
      ? `This link is being mailed to ${made.email}.`
      : `Send this link to ${made.email}.`;
    const advice = `${way} It works once, until ${day(made.expires_at)}, and is not shown again.`;
    showSecret("Invitation link", advice, made.link);
  };
  return (
    <Form action={action} submit={submit}>
      <Field
        label="Email"
        name="email"
        hint={boot.mail ? "They get a link by mail." : "No mail is sent: you get a link to pass on."}
        error={action.error}
      >
        {(control) => <input {...control} type="email" required />}
      </Field>
      <Field label="Role" name="role" error={action.error}>
        {(control) => (
          <select {...control}>
            {grantableRoles().map((role) => (
              <option key={role} value={role}>
                {capitalised(role)}: {ROLES[role].toLowerCase()}
              </option>
            ))}
          </select>
        )}
      </Field>
      <FormError error={action.error} shown={["email", "role"]} />
      <DialogActions>
        <Submit action={action}>{boot.mail ? "Send the link" : "Make the link"}</Submit>
      </DialogActions>
    </Form>
  );
}

export function InviteButton() {
  return (
    <button type="button" class="button primary" onClick={() => openDialog("Invite someone", <InviteForm />)}>
      <UserPlus />
      Invite
    </button>
  );
}

function InvitationRow({ invitation }: { invitation: Invitation }) {
  const { id, email, role, expires_at } = invitation;
  const withdraw = () =>
    confirmThen({
      title: "Withdraw this invitation?",
      text: `The link made for ${email} will stop working.`,
      verb: "Withdraw",
      run: () => api.delete(`invitations/${id}/`).then(invitations.load),
    });
  const expiry = `${Date.parse(expires_at) < Date.now() ? "expired" : "expires"} ${day(expires_at)}`;
  return (
    <Row lead={<Mail />} title={email} detail={`${capitalised(role)} · ${expiry}`}>
      <button type="button" class="button small" onClick={withdraw}>
        Withdraw
      </button>
    </Row>
  );
}

export function Invitations() {
  return (
    <Paged from={invitations} onRequest>
      {(rows) =>
        rows.length > 0 && (
          <>
            <Heading title="Invitations">Links that have been made and not yet used.</Heading>
            <ul class="card">
              {rows.map((invitation) => (
                <InvitationRow key={invitation.id} invitation={invitation} />
              ))}
            </ul>
          </>
        )
      }
    </Paged>
  );
}
