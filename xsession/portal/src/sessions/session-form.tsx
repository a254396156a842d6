import { api } from "../api/client";
import type { Session } from "../api/types";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions } from "../ui/dialogs";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { sessionUrl } from "./session";

export function SessionForm({ session, saved }: { session?: Session; saved(session: Session): void }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const fields = Object.fromEntries(
      ["label", "objective", "status"].map((name) => [name, text(data, name)]),
    );
    saved(
      await (session
        ? api.patch<Session>(sessionUrl(session.id), fields)
        : api.post<Session>("sessions/", fields)),
    );
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Label" name="label">
        {(control) => <input {...control} dir="auto" defaultValue={session?.label} />}
      </Field>
      <Field label="Objective" name="objective">
        {(control) => <textarea {...control} rows={4} dir="auto" defaultValue={session?.objective} />}
      </Field>
      <Field label="Status" name="status" hint="A word such as active, blocked or completed.">
        {(control) => <input {...control} required defaultValue={session?.status ?? "active"} />}
      </Field>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}
