// A message of the open chat, with all that can be done to it.

import { useComputed } from "@preact/signals";
import {
  ChevronLeft,
  ChevronRight,
  Columns2,
  GitBranch,
  Pencil,
  Pin,
  PinOff,
  RefreshCw,
  Shuffle,
} from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, Message, PathMessage } from "../api/types";
import { setPinned } from "../context/pins";
import { conversations } from "../state/conversations";
import { byName, profiles } from "../state/profiles";
import { navigate } from "../state/router";
import { may } from "../state/session";
import { useAction } from "../ui/action";
import { Form, FormError, Submit } from "../ui/forms";
import { IconButton } from "../ui/icon-button";
import { Menu, MenuItem } from "../ui/menu";
import { toast, toastError } from "../ui/toasts";
import { compare } from "./compare";
import { focusComposer, isSendKey } from "./composer";
import { MessageView } from "./message";
import { RatingButtons } from "./rating";
import type { Entry, Thread } from "./thread";

interface Props {
  message: PathMessage;
  thread: Thread;
}

function Editor({ message, thread, close }: Props & { close(): void }) {
  const action = useAction();
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(message.content.length, message.content.length);
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    // Once it is changed, only Cancel drops the text.
    const untouched = input.current?.value === input.current?.defaultValue;
    if (event.key === "Escape" && !event.isComposing && untouched) close();
    if (!isSendKey(event)) return;
    event.preventDefault();
    input.current?.form?.requestSubmit();
  };
  const submit = () => thread.edit(message.id, input.current?.value ?? "").then(close);
  return (
    <Form action={action} submit={submit} class="form editor">
      <textarea
        ref={input}
        required={!message.attachments.length}
        rows={Math.min(12, message.content.split("\n").length + 1)}
        dir="auto"
        aria-label="Edited message"
        defaultValue={message.content}
        onKeyDown={onKeyDown}
      />
      <FormError error={action.error} />
      <div class="actions">
        <p class="hint">The original and its answers are kept.</p>
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
        <Submit action={action}>Resend</Submit>
      </div>
    </Form>
  );
}

function Versions({ message, thread }: Props) {
  const { versions = [] } = message;
  if (versions.length < 2 || !thread.mine.value) return null;
  const at = versions.indexOf(message.id);
  const focusArrow = () => {
    const shown = versions.map((id) => document.getElementById(`m-${id}`)).find(Boolean);
    shown?.querySelector<HTMLElement>(".versions button:enabled")?.focus({ preventScroll: true });
  };
  const step = (label: string, icon: typeof ChevronLeft, id?: string) => (
    <IconButton
      label={label}
      icon={icon}
      disabled={!id || thread.live.value}
      onClick={() => id && thread.select(id).then(() => requestAnimationFrame(focusArrow))}
    />
  );
  return (
    <div class="versions">
      {step("Previous version", ChevronLeft, versions[at - 1])}
      {at + 1} / {versions.length}
      {step("Next version", ChevronRight, versions[at + 1])}
      {message.role === "assistant" && (
        <IconButton label="Compare answers" icon={Columns2} onClick={() => compare(thread, message.id)} />
      )}
    </div>
  );
}

function OtherModels({ message, thread }: Props) {
  const choices = byName(profiles.rows.value ?? []).filter(({ blocked }) => !blocked);
  if (choices.length < 2) return null;
  return (
    <Menu label="Regenerate with another model" trigger={<Shuffle />}>
      {choices.map(({ id, name }) => (
        <MenuItem
          key={id}
          disabled={thread.live.value}
          onSelect={() => thread.regenerate(message.id, id).then(focusComposer, toastError)}
        >
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
}

export async function fork(thread: Thread, through_seq?: number): Promise<void> {
  const made = await api.post<Conversation>(`${thread.url}fork/`, { through_seq });
  conversations.put(made);
  navigate(`/c/${made.id}/`);
  toast("This is the fork. The original is unchanged.");
}

export function LiveMessage({
  entry,
  rest,
  results,
  thread,
}: {
  entry: Entry;
  /** Its continuations. */
  rest: Entry[];
  results: Message[];
  thread: Thread;
}) {
  const message = entry.value;
  const continuations = rest.map((part) => part.value);
  const parts = [message, ...continuations];
  const pinned = parts.some((part) => part.pinned);
  const arriving = useComputed(() => thread.streaming.value === entry.peek().id).value;
  const streaming = arriving || continuations.some(({ id }) => id === thread.streaming.value);
  const jumpedTo = useComputed(() => thread.sought.value?.id === entry.peek().id).value;
  const sought = jumpedTo || continuations.some(({ id }) => id === thread.sought.value?.id);
  const [editing, setEditing] = useState(false);
  const props = { message, thread };
  if (editing) {
    const close = () => {
      setEditing(false);
      focusComposer();
    };
    return <Editor {...props} close={close} />;
  }
  const busy = thread.live.value;
  const marks = <Versions {...props} />;
  const forking = (
    <IconButton label="Fork from here" icon={GitBranch} onClick={() => fork(thread, parts.at(-1)?.seq)} />
  );
  const rating = message.role === "assistant" && <RatingButtons thread={thread} message={message.id} />;
  const actions = !thread.mine.value ? (
    may("conversations:write") && (
      <>
        {rating}
        {forking}
      </>
    )
  ) : (
    <>
      {rating}
      {message.role === "user" ? (
        <IconButton label="Edit and resend" icon={Pencil} disabled={busy} onClick={() => setEditing(true)} />
      ) : (
        <IconButton
          label="Regenerate"
          icon={RefreshCw}
          disabled={busy}
          onClick={() => thread.regenerate(message.id).then(focusComposer)}
        />
      )}
      {message.role === "assistant" && <OtherModels {...props} />}
      <IconButton
        label={pinned ? "Unpin" : "Pin"}
        icon={pinned ? PinOff : Pin}
        onClick={async () => {
          for (const { id } of parts) await setPinned(id, !pinned);
        }}
      />
      {forking}
    </>
  );
  return <MessageView {...{ message, continuations, results, streaming, sought, marks, actions, thread }} />;
}
