import { Ellipsis, NotebookText, Pencil, Plus, Trash2 } from "lucide-preact";
import { api } from "../api/client";
import type { Prompt } from "../api/types";
import { Heading, Row } from "../settings/layout";
import { may } from "../state/session";
import { useAction } from "../ui/action";
import { Chooser } from "../ui/chooser";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { chosenGroups, GroupsField, SharedTag } from "../ui/group-list";
import { Menu, MenuItem } from "../ui/menu";
import { Empty, Gradually, Loaded } from "../ui/states";
import { prompts } from "./state";

function PromptForm({ prompt }: { prompt: Partial<Prompt> }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const fields = {
      name: text(data, "name"),
      text: data.get("text"),
      shared: data.has("shared"),
      groups: chosenGroups(data),
    };
    await (prompt.id ? api.patch(`prompts/${prompt.id}/`, fields) : api.post("prompts/", fields));
    await prompts.load();
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Name" name="name">
        {(control) => <input {...control} required dir="auto" defaultValue={prompt.name} />}
      </Field>
      <Field label="Text" name="text">
        {(control) => <textarea {...control} required rows={7} dir="auto" defaultValue={prompt.text} />}
      </Field>
      <Check name="shared" label="Share with the team" on={prompt.shared} />
      <GroupsField chosen={prompt.groups} />
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export const editPrompt = (prompt: Partial<Prompt>) =>
  openDialog(prompt.id ? "Edit prompt" : "New prompt", <PromptForm prompt={prompt} />, { wide: true });

export function choosePrompt(insert: (text: string) => void): void {
  void prompts.load();
  const choices = () =>
    (prompts.rows.value ?? []).map(({ name, text }) => ({
      icon: NotebookText,
      label: name,
      detail: text.slice(0, 100),
      run: () => insert(text),
    }));
  // What was typed may have been a path, and no prompt's name.
  const last = (typed: string) => ({
    icon: Pencil,
    label: `Just write /${typed}`,
    run: () => insert(`/${typed}`),
  });
  openDialog("Saved prompts", <Chooser label="Find a prompt" choices={choices} last={last} keep />);
}

function PromptRow({ prompt }: { prompt: Prompt }) {
  const remove = () =>
    confirmThen({
      title: `Delete ${prompt.name}?`,
      text: "Messages that were written with it stay as they are.",
      verb: "Delete",
      run: () => api.delete(`prompts/${prompt.id}/`).then(prompts.load),
    });
  return (
    <Row
      lead={<NotebookText />}
      title={prompt.name}
      tags={<SharedTag row={prompt} />}
      detail={<bdi>{prompt.text.slice(0, 160)}</bdi>}
    >
      {prompt.editable && (
        <Menu label={`Actions for ${prompt.name}`} trigger={<Ellipsis />}>
          <MenuItem icon={Pencil} onSelect={() => editPrompt(prompt)}>
            Edit
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={remove}>
            Delete
          </MenuItem>
        </Menu>
      )}
    </Row>
  );
}

export function Prompts() {
  const add = (
    <button type="button" class="button primary" onClick={() => editPrompt({})}>
      <Plus />
      New prompt
    </button>
  );
  return (
    <>
      <Heading title="Saved prompts" action={may("conversations:write") && add}>
        Type / in an empty message to use one.
      </Heading>
      <Loaded from={prompts}>
        {(rows) =>
          rows.length ? (
            <Gradually rows={rows}>
              {(shown) => (
                <ul class="card">
                  {shown.map((prompt) => (
                    <PromptRow key={prompt.id} prompt={prompt} />
                  ))}
                </ul>
              )}
            </Gradually>
          ) : (
            <div class="card">
              <Empty icon={NotebookText} title="No saved prompts yet">
                <p>Keep what you type often, for yourself or for the team.</p>
              </Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
