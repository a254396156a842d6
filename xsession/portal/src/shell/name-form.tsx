import { api } from "../api/client";
import type { Me } from "../api/types";
import { me } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions } from "../ui/dialogs";
import { Field, Form, FormError, Submit, text } from "../ui/forms";

export function NameForm() {
  const action = useAction();
  const submit = async (data: FormData) => {
    me.value = await api.patch<Me>("me/", { name: text(data, "name") });
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Name" name="name" hint="Your teammates see it, and so does the model in their chats.">
        {(control) => <input {...control} dir="auto" autocomplete="name" defaultValue={me.value.name} />}
      </Field>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}
