import { ArrowUp, Square } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { remembered } from "../state/session";
import { useAction } from "../ui/action";
import { FormError, isPlainEnter } from "../ui/forms";
import { QuotaWarning } from "../usage/allowance";

// With an on-screen keyboard Enter is the only way to a new line, and focus would cover half the page.
const touch = matchMedia("(pointer: coarse)");

export const focusComposer = () => touch.matches || document.getElementById("composer")?.focus();

export const isSendKey = (event: KeyboardEvent): boolean =>
  isPlainEnter(event) && (!touch.matches || event.ctrlKey || event.metaKey);

export function Composer(props: {
  /** Names the draft that this browser keeps. */
  draft: string;
  send(content: string): Promise<unknown>;
  /** Given while an answer is being written. */
  stop?(): void;
  tools: ComponentChildren;
}) {
  const key = `draft:${props.draft}`;
  const [text, setText] = useState(() => remembered.get(key));
  const input = useRef<HTMLTextAreaElement>(null);
  const sending = useAction();

  const write = (value: string) => {
    setText(value);
    remembered.set(key, value);
  };

  useLayoutEffect(() => void focusComposer(), []);
  useLayoutEffect(() => {
    const box = input.current;
    if (!box?.parentElement) return;
    // The form holds its height while the box is measured, or the transcript above would jump.
    const form = box.parentElement.style;
    form.minHeight = `${box.parentElement.offsetHeight}px`;
    box.style.height = "0";
    box.style.height = `${box.scrollHeight}px`;
    form.minHeight = "";
  }, [text]);

  const submit = (event: Event) => {
    event.preventDefault();
    if (props.stop || !text.trim()) return;
    // The text leaves the box only once the server has it, and what was typed meanwhile stays.
    void sending.run(async () => {
      await props.send(text);
      const now = input.current?.value ?? text;
      write(now.startsWith(text) ? now.slice(text.length) : now);
    });
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (isSendKey(event)) submit(event);
    else if (event.key === "Escape" && !event.isComposing) props.stop?.();
  };

  return (
    <div class="composer-area">
      <QuotaWarning busy={sending.busy || !!props.stop} hidden={sending.error?.code === "quota_exceeded"} />
      <FormError error={sending.error} />
      <form class="composer" onSubmit={submit}>
        <textarea
          ref={input}
          id="composer"
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder="Write a message…"
          value={text}
          onInput={(event) => {
            sending.clear();
            write(event.currentTarget.value);
          }}
          onKeyDown={onKeyDown}
        />
        <div class="composer-tools">
          {props.tools}
          {props.stop ? (
            <button
              key="stop"
              type="button"
              class="send"
              aria-label="Stop"
              title="Stop (Esc)"
              onClick={props.stop}
            >
              <Square class="filled" />
            </button>
          ) : (
            <button
              key="send"
              type="submit"
              class="send"
              aria-label="Send"
              title="Send (Enter)"
              aria-busy={sending.busy}
              disabled={!text.trim()}
              onClick={focusComposer}
            >
              <ArrowUp />
            </button>
          )}
        </div>
      </form>
    </div>
  );
}
