import { api } from "../api/client";
import type { Constraint } from "../api/types";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { Check, Form, FormError, Submit } from "../ui/forms";
import { toast, toastError } from "../ui/toasts";
import type { Memory } from "./memory";

function TidyForm({ memory, rules }: { memory: Memory; rules: Constraint[] }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const standing = new Set(memory.overview.value?.constraints.map((rule) => rule.id));
    try {
      // After a failure, those that went already are passed over.
      for (const id of data.getAll("rules"))
        if (standing.has(`${id}`)) await api.delete(`constraints/${id}/`);
    } finally {
      await memory.refresh();
    }
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <fieldset class="field">
        <legend>These look as if they were meant for one request. Untick any that should last.</legend>
        {rules.map((rule) => (
          <Check key={rule.id} name="rules" value={rule.id} label={rule.text} on />
        ))}
      </fieldset>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Drop the ticked rules</Submit>
      </DialogActions>
    </Form>
  );
}

/** Offers to drop the rules that an earlier version found, and that this one would not. */
export function tidyRules(memory: Memory): Promise<void> {
  return api.get<Constraint[]>(`${memory.url}doubtful-constraints/`).then((rules) => {
    if (rules.length) openDialog("Tidy up the rules", <TidyForm {...{ memory, rules }} />, { wide: true });
    else toast("All of these look meant to last.");
  }, toastError);
}
