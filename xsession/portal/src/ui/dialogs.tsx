import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction } from "./action";
import { CopyButton } from "./copy";
import { Form, FormError, Submit } from "./forms";
import { Notice } from "./states";

interface Shown {
  title: string;
  body: ComponentChildren;
  wide?: boolean;
  key: symbol;
}

const shown = signal<Shown | null>(null);

/** One dialog at a time: opening another replaces it. */
export function openDialog(title: string, body: ComponentChildren, { wide = false } = {}): void {
  shown.value = { title, body, wide, key: Symbol() };
}

export function closeDialog(): void {
  // Closing the element, not just removing it, gives the focus back to what opened it.
  document.querySelector("dialog")?.close();
  shown.value = null;
  // What opened it may be gone, such as the button of a row that was just deleted.
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.getElementById("main")?.focus();
  });
}

export function Dialogs() {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const current = shown.value;
  useLayoutEffect(() => {
    if (!current || !dialog.current) return;
    if (!dialog.current.open) dialog.current.showModal();
    // The focus was in the dialog that this one replaced.
    else dialog.current.querySelector<HTMLElement>("input, textarea, select, button")?.focus();
  }, [current]);
  const [written, setWritten] = useState<{ in: Shown; warned?: true }>();
  if (!current) return null;
  // Esc and a phone's Back are easily pressed, so they drop a written text only the second time.
  const onInput = (event: Event) =>
    event.target instanceof HTMLTextAreaElement && setWritten({ in: current });
  const onCancel = (event: Event) => {
    if (event.target !== dialog.current || written?.in !== current || written.warned) return;
    event.preventDefault();
    setWritten({ in: current, warned: true });
  };
  const onClose = () => dialog.current?.open || closeDialog();
  return (
    <dialog
      ref={dialog}
      class={current.wide ? "dialog wide" : "dialog"}
      aria-labelledby={heading}
      onClose={onClose}
      onCancel={onCancel}
      onInput={onInput}
    >
      <h2 id={heading} dir="auto">
        {current.title}
      </h2>
      <div key={current.key}>{current.body}</div>
      {written?.in === current && written.warned && (
        <Notice tone="warning">What you wrote is not saved. Close this again to drop it.</Notice>
      )}
      <button type="button" class="icon-button dialog-close" aria-label="Close" onClick={closeDialog}>
        <X />
      </button>
    </dialog>
  );
}

export function DialogActions({ children }: { children: ComponentChildren }) {
  return (
    <div class="actions">
      <button type="button" class="button" onClick={closeDialog}>
        Cancel
      </button>
      {children}
    </div>
  );
}

interface Question {
  title: string;
  text: ComponentChildren;
  verb: string;
  run(): Promise<unknown>;
}

function Confirmation({ text, verb, run }: Question) {
  const action = useAction();
  return (
    <Form action={action} submit={() => run().then(closeDialog)}>
      <p>{text}</p>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action} danger>
          {verb}
        </Submit>
      </DialogActions>
    </Form>
  );
}

/** Asks before something that cannot be undone. A refusal is shown in the dialog. */
export const confirmThen = (question: Question) => openDialog(question.title, <Confirmation {...question} />);

function Permission({ text, verb, answer }: { text: string; verb: string; answer(yes: boolean): void }) {
  useLayoutEffect(() => () => answer(false), []);
  const agree = () => {
    answer(true);
    closeDialog();
  };
  return (
    <div class="form">
      <p class="plain" dir="auto">
        {text}
      </p>
      <DialogActions>
        <button type="button" class="button primary" onClick={agree}>
          {verb}
        </button>
      </DialogActions>
    </div>
  );
}

/** Puts an app's request to the person. It is refused while another dialog is open, which it must not replace. */
export const askFirst = ({
  title,
  ...rest
}: {
  title: string;
  text: string;
  verb: string;
}): Promise<boolean> =>
  new Promise((answer) =>
    shown.peek() ? answer(false) : openDialog(title, <Permission {...rest} answer={answer} />),
  );

/** Shows a link or token that the server gives only once. */
export function showSecret(title: string, advice: ComponentChildren, secret: string): void {
  openDialog(
    title,
    <div class="form">
      <p>{advice}</p>
      <div class="secret">
        <code>{secret}</code>
        <CopyButton label="Copy" text={() => secret} />
      </div>
      <div class="actions">
        <button type="button" class="button primary" onClick={closeDialog}>
          Done
        </button>
      </div>
    </div>,
  );
}
