import { FolderOpen, ListChecks, MessagesSquare, X } from "lucide-preact";
import { api } from "../api/client";
import type { Constraint } from "../api/types";
import type { Thread } from "../chat/thread";
import { mayEditProject } from "../library/state";
import { toast, toastError } from "../ui/toasts";
import type { Memory } from "./memory";

const WIDENED = {
  project: "It now holds in every chat of this project.",
  personal: "It now holds in all your chats. Settings lists it under Rules.",
};

export const isPersonal = (memory: Memory, rule: Constraint) =>
  memory.overview.value?.personal_rules.some(({ text }) => text === rule.text) ?? false;

export function widen(memory: Memory, rule: Constraint, scope: keyof typeof WIDENED): Promise<void> {
  return api
    .post(`constraints/${rule.id}/widen/`, { scope })
    .then(memory.refresh)
    .then(() => toast(WIDENED[scope]), toastError);
}

function drop(memory: Memory, rule: Constraint): Promise<void> {
  const done = isPersonal(memory, rule)
    ? "Dropped from this chat. It is still among your rules for all chats."
    : "Dropped. Your message stays as it is.";
  return api
    .delete(`constraints/${rule.id}/`)
    .then(memory.refresh)
    .then(() => toast(done), toastError);
}

/** The rules that were found in one message. */
export function MessageRules({ thread, message }: { thread: Thread; message: string }) {
  const { memory } = thread;
  const rules = memory.overview.value?.constraints.filter((rule) => rule.message === message) ?? [];
  if (!rules.length) return null;
  return (
    <ul class="message-rules" aria-label="Rules kept from this message">
      {rules.map((rule) => (
        <li key={rule.id}>
          <p>
            <ListChecks />
            <span>
              Rule kept: <bdi>{rule.text}</bdi>
            </span>
          </p>
          <div>
            <button type="button" onClick={() => drop(memory, rule)}>
              <X />
              Drop
            </button>
            {mayEditProject(thread.conversation.value?.project) && (
              <button type="button" onClick={() => widen(memory, rule, "project")}>
                <FolderOpen />
                Keep for the project
              </button>
            )}
            {isPersonal(memory, rule) ? (
              <a href="/settings/rules/">
                <MessagesSquare />
                Holds in all your chats
              </a>
            ) : (
              <button type="button" onClick={() => widen(memory, rule, "personal")}>
                <MessagesSquare />
                Keep for all chats
              </button>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
