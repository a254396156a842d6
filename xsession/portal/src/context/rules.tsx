import { Ellipsis, LocateFixed, Pencil, Plus, Trash2 } from "lucide-preact";
import { api } from "../api/client";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";
import type { Memory } from "./memory";
import { Section } from "./section";
import type { Overview, Rule } from "./types";

function RuleForm({ memory, rule }: { memory: Memory; rule?: Rule }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const fields = { text: text(data, "text") };
    await (rule
      ? api.patch(`constraints/${rule.id}/`, fields)
      : api.post(`${memory.url}constraints/`, fields));
    void memory.refresh();
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Rule" name="text" hint="The model is told this word for word." error={action.error}>
        {(control) => <textarea {...control} required rows={3} dir="auto" defaultValue={rule?.text} />}
      </Field>
      <FormError error={action.error} shown={["text"]} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export function Rules(props: { memory: Memory; overview: Overview; show(message: string): void }) {
  const { memory, overview } = props;
  const drop = (rule: Rule) =>
    confirmThen({
      title: "Drop this rule?",
      text: (
        <>
          “<bdi>{rule.text}</bdi>” will no longer be repeated to the model. Your message stays as it is.
        </>
      ),
      verb: "Drop",
      run: () => api.delete(`constraints/${rule.id}/`).then(memory.refresh),
    });
  const add = (
    <button
      type="button"
      class="icon-button"
      aria-label="Add a rule"
      title="Add a rule"
      onClick={() => openDialog("Add a rule", <RuleForm memory={memory} />)}
    >
      <Plus />
    </button>
  );
  return (
    <Section title="Rules" size={overview.constraints.length} action={add}>
      <ul class="kept">
        {overview.constraints.map((rule) => (
          <li key={rule.id}>
            <span dir="auto">
              {rule.text} {rule.edited && rule.message && <span class="tag">Edited</span>}
              {overview.constraints_left_out.includes(rule.id) && <span class="tag warning">Left out</span>}
            </span>
            <Menu label={`Actions for ${rule.text}`} trigger={<Ellipsis />}>
              {rule.message && (
                <MenuItem icon={LocateFixed} onSelect={() => rule.message && props.show(rule.message)}>
                  Go to its message
                </MenuItem>
              )}
              <MenuItem
                icon={Pencil}
                onSelect={() => openDialog("Edit rule", <RuleForm memory={memory} rule={rule} />)}
              >
                Edit
              </MenuItem>
              <MenuItem icon={Trash2} danger onSelect={() => drop(rule)}>
                Drop
              </MenuItem>
            </Menu>
          </li>
        ))}
      </ul>
      {!overview.constraints.length && (
        <p class="hint">
          A rule that you state in passing, such as “keep it under 300 words”, is listed here and outlasts
          every summary.
        </p>
      )}
    </Section>
  );
}
