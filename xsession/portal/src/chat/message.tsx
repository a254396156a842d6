import { useComputed } from "@preact/signals";
import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Markdown } from "../markdown/markdown";
import { CopyButton } from "../ui/copy";
import { moment } from "../ui/format";
import type { Entry, Thread } from "./thread";

// A pasted document is folded, so that it does not bury the conversation around it.
const FOLD_AFTER = 1500;

/** Its content is drawn only while it is open. */
export function Fold(props: { label: ComponentChildren; class?: string; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details class={`fold ${props.class ?? ""}`} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight class="fold-arrow" />
        {props.label}
      </summary>
      {open && <div class="fold-body">{props.children}</div>}
    </details>
  );
}

function Said({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const long = text.length > FOLD_AFTER;
  return (
    <div class="bubble">
      <div class="plain" dir="auto">
        {long && !whole ? `${[...text.slice(0, FOLD_AFTER / 2)].slice(0, -1).join("")}…` : text}
      </div>
      {long && (
        <button type="button" class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}

export function MessageView({ entry, thread }: { entry: Entry; thread: Thread }) {
  const message = entry.value;
  const streaming = useComputed(() => thread.streaming.value === entry.peek().id).value;
  const mine = message.role === "user";
  return (
    <article
      id={`m-${message.id}`}
      class={`message ${message.role}`}
      aria-label={mine ? "You" : "Answer"}
      aria-busy={streaming}
    >
      {message.reasoning && (
        <Fold label={streaming && !message.content ? <span class="working">Thinking…</span> : "Reasoning"}>
          <Markdown text={message.reasoning} streaming={streaming} />
        </Fold>
      )}
      {mine ? <Said text={message.content} /> : <Markdown text={message.content} streaming={streaming} />}
      <footer class="message-foot">
        {message.model && (
          <bdi class={streaming ? "model clip writing" : "model clip"} title={moment(message.created_at)}>
            {message.model}
          </bdi>
        )}
        {message.partial && !streaming && <span class="tag">Unfinished</span>}
        {!streaming && (
          <div class="message-actions">
            <CopyButton label="Copy message" text={() => message.content} />
          </div>
        )}
      </footer>
    </article>
  );
}
