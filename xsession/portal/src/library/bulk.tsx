import { api } from "../api/client";
import type { BulkOutcome } from "../api/types";
import { conversations } from "../state/conversations";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { plural } from "../ui/format";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { toast, toastError } from "../ui/toasts";
import { projects } from "./state";

const AT_ONCE = 100;
const DONE = { archive: "archived", delete: "deleted", move: "moved" };

export async function changeAll(
  action: keyof typeof DONE,
  ids: string[],
  project: string | null = null,
): Promise<void> {
  const refusals: string[] = [];
  for (let at = 0; at < ids.length; at += AT_ONCE) {
    const { done, failed } = await api.post<BulkOutcome>("conversations/bulk/", {
      action,
      project,
      ids: ids.slice(at, at + AT_ONCE),
    });
    if (action !== "move") for (const id of done) conversations.remove(id);
    refusals.push(...failed.map(({ message }) => message));
  }
  const said = `${plural(ids.length - refusals.length, "chat")} ${DONE[action]}.`;
  if (refusals.length)
    toastError(`${said} ${refusals.length} could not be: ${[...new Set(refusals)].join(" ")}`);
  else toast(said);
  await conversations.refresh();
}

function MoveForm({ ids, from, moved }: { ids: string[]; from?: string | null; moved?(): void }) {
  const action = useAction();
  const submit = (data: FormData) =>
    changeAll("move", ids, text(data, "project") || null)
      .then(closeDialog)
      .then(moved);
  return (
    <Form action={action} submit={submit}>
      <Field label="Project" name="project" hint="Its prompt, rules and files apply from the next turn.">
        {(control) => (
          <select {...control}>
            <option value="">No project</option>
            {projects.rows.value?.map(({ id, name }) => (
              <option key={id} value={id} selected={id === from}>
                {name}
              </option>
            ))}
          </select>
        )}
      </Field>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Move</Submit>
      </DialogActions>
    </Form>
  );
}

export const askToMove = (props: Parameters<typeof MoveForm>[0]) =>
  openDialog("Move to a project", <MoveForm {...props} />);
