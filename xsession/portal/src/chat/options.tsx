// The choices that a conversation has from its first message: its model, system prompt and memory.

import { ChevronDown, History, Settings2, SlidersHorizontal } from "lucide-preact";
import type { Conversation } from "../api/types";
import { MEMORY_MODES } from "../state/memory-choice";
import { byName, profileById, profiles } from "../state/profiles";
import { remembered } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { windowSize } from "../ui/format";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";

export function ModelSwitcher({ chosen, choose }: { chosen?: string | null; choose(id: string): unknown }) {
  const name = profileById(chosen)?.name ?? (profiles.rows.value ? "Choose a model" : "…");
  const trigger = (
    <>
      <bdi class="clip">{name}</bdi>
      <ChevronDown />
    </>
  );
  return (
    <Menu label={`Model: ${name}`} class="chip model-switcher" trigger={trigger}>
      {byName(profiles.rows.value ?? []).map((profile) => (
        <MenuItem
          key={profile.id}
          checked={profile.id === chosen}
          disabled={!!profile.blocked}
          detail={[
            profile.model !== profile.name && profile.model,
            `${windowSize(profile.context_window)} window`,
            profile.is_default && "team default",
            profile.blocked && "blocked by the policy",
          ]
            .filter(Boolean)
            .join(" · ")}
          onSelect={() => {
            remembered.set("profile", profile.id);
            choose(profile.id);
          }}
        >
          {profile.name}
        </MenuItem>
      ))}
      <hr />
      <MenuItem icon={Settings2} href="/settings/models/">
        Manage models
      </MenuItem>
    </Menu>
  );
}

interface Prompt {
  value: string;
  save(value: string): Promise<unknown>;
}

function PromptForm({ value, save }: Prompt) {
  const action = useAction();
  return (
    <Form action={action} submit={(data) => save(text(data, "system_prompt")).then(closeDialog)}>
      <Field
        label="Instructions for the model"
        name="system_prompt"
        hint="Sent word for word with every message of this chat."
        error={action.error}
      >
        {(control) => <textarea {...control} rows={9} dir="auto" defaultValue={value} />}
      </Field>
      <FormError error={action.error} shown={["system_prompt"]} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export function SystemPrompt(props: Prompt) {
  return (
    <button
      type="button"
      class={props.value ? "chip set" : "chip"}
      aria-label={props.value ? "System prompt (set)" : "System prompt"}
      onClick={() => openDialog("System prompt", <PromptForm {...props} />)}
    >
      <SlidersHorizontal />
      <span class="roomy">System prompt</span>
    </button>
  );
}

export type MemoryChoice = Pick<Conversation, "memory" | "recallable">;

export function MemoryMenu(props: { chosen: MemoryChoice; choose(changes: Partial<MemoryChoice>): unknown }) {
  const { memory, recallable } = props.chosen;
  const trigger = (
    <>
      <History />
      <span class="roomy">Memory</span>
    </>
  );
  return (
    <Menu
      label={`Memory: ${MEMORY_MODES[memory].label}`}
      class={memory === "personal" ? "chip set" : "chip"}
      trigger={trigger}
    >
      {Object.entries(MEMORY_MODES).map(([mode, { label, detail }]) => (
        <MenuItem
          key={mode}
          checked={mode === memory}
          detail={detail}
          onSelect={() => props.choose({ memory: mode as Conversation["memory"] })}
        >
          {label}
        </MenuItem>
      ))}
      <hr />
      <MenuItem
        checked={!recallable || memory === "off"}
        disabled={memory === "off"}
        detail="No other chat recalls from this one"
        onSelect={() => props.choose({ recallable: !recallable })}
      >
        Leave this chat out
      </MenuItem>
      <MenuItem icon={Settings2} href="/settings/memory/">
        Memory settings
      </MenuItem>
    </Menu>
  );
}
