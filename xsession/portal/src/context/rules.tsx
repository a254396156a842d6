import { Ellipsis, LocateFixed, MessagesSquare, Pencil, Plus, Trash2 } from "lucide-preact";
import { api } from "../api/client";
import type { Constraint, Context } from "../api/types";
import type { Thread } from "../chat/thread";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { plural } from "../ui/format";
import { Field, Form, FormError, Submit, Switch, text } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";
import { isPersonal, widen } from "./message-rules";
import { Section } from "./section";
import { tidyRules } from "./tidy-rules";

// A list shorter than this is quicker to read through than to tidy.
const LONG_LIST = 5;

export function RuleForm({ save, was }: { save(text: string): Promise<unknown>; was?: string }) {
  const action = useAction();
  const submit = (data: FormData) => save(text(data, "text")).then(closeDialog);
  return (
    <Form action={action} submit={submit}>
      <Field label="Rule" name="text" hint="The model is told this word for word." error={action.error}>
        {(control) => <textarea {...control} required rows={3} dir="auto" defaultValue={was} />}
      </Field>
      <FormError error={action.error} shown={["text"]} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export function Rules(props: { thread: Thread; overview: Context; show(message: string): void }) {
  const { thread, overview } = props;
  const { memory } = thread;
  const drop = (rule: Constraint) =>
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
  const create = (text: string) => api.post(`${memory.url}constraints/`, { text }).then(memory.refresh);
  const edit = (rule: Constraint) => {
    const save = (text: string) => api.patch(`constraints/${rule.id}/`, { text }).then(memory.refresh);
    openDialog("Edit rule", <RuleForm save={save} was={rule.text} />);
  };
  const add = (
    <button
      type="button"
      class="icon-button"
      aria-label="Add a rule"
      title="Add a rule"
      onClick={() => openDialog("Add a rule", <RuleForm save={create} />)}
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
              <MenuItem icon={Pencil} onSelect={() => edit(rule)}>
                Edit
              </MenuItem>
              {!isPersonal(memory, rule) && (
                <MenuItem icon={MessagesSquare} onSelect={() => widen(memory, rule, "personal")}>
                  Keep for all chats
                </MenuItem>
              )}
              <MenuItem icon={Trash2} danger onSelect={() => drop(rule)}>
                Drop
              </MenuItem>
            </Menu>
          </li>
        ))}
      </ul>
      {!overview.constraints.length && (
        <p class="hint">
          A rule that you state in passing, such as “always give prices in euros”, is listed here and outlasts
          every summary.
        </p>
      )}
      {overview.constraints.length >= LONG_LIST && (
        <button type="button" class="button small" onClick={() => tidyRules(memory)}>
          Tidy up
        </button>
      )}
      {overview.personal_rules.length > 0 && (
        <p class="hint">
          Also sent:{" "}
          <a href="/settings/rules/">{plural(overview.personal_rules.length, "rule")} for all your chats</a>.
        </p>
      )}
      <Switch
        label="Find rules in my messages"
        on={thread.conversation.value?.find_rules ?? true}
        set={(find_rules) => thread.change({ find_rules })}
      />
    </Section>
  );
}
