import { ArrowUp, NotebookText, Paperclip, Plus, Save, Square } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { choosePrompt, editPrompt } from "../library/prompts-page";
import { prompts } from "../library/state";
import { profileById, profiles } from "../state/profiles";
import { remembered } from "../state/session";
import { useAction } from "../ui/action";
import { useDrop, useFilePicker } from "../ui/files";
import { FormError, isPlainEnter } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";
import { Notice } from "../ui/states";
import { QuotaWarning } from "../usage/allowance";
import { PendingFiles, usePendingFiles } from "./attachments";
import { BLOCKED, BlockedModel } from "./blocked-model";

// With an on-screen keyboard Enter is the only way to a new line, and focus would cover half the page.
const touch = matchMedia("(pointer: coarse)");

export const focusComposer = () => touch.matches || document.getElementById("composer")?.focus();

export const isSendKey = (event: KeyboardEvent): boolean =>
  isPlainEnter(event) && (!touch.matches || event.ctrlKey || event.metaKey);

export function Composer(props: {
  /** Names the draft that this browser keeps. */
  draft: string;
  /** `profile` is a model that was chosen with this very click. */
  send(content: string, files: File[], profile?: string): Promise<unknown>;
  /** The model that will answer. With `told`, the page says already that the policy blocks it. */
  model?: { chosen?: string | null; choose(id: string): unknown; told?: boolean };
  /** Given while an answer is being written. */
  stop?(): void;
  tools: ComponentChildren;
  placeholder?: string;
}) {
  const key = `draft:${props.draft}`;
  const [text, setText] = useState(() => remembered.get(key));
  const input = useRef<HTMLTextAreaElement>(null);
  const sending = useAction();
  const { files, lost, change: setFiles } = usePendingFiles(props.draft);
  const empty = !text.trim() && !files.length;
  const attach = (more: File[]) => {
    sending.clear();
    setFiles((now) => [...now, ...more]);
  };
  const picker = useFilePicker(attach);
  const dropping = useDrop(attach);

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

  const insert = (more: string) => {
    write(text + more);
    input.current?.focus();
  };

  // A spreadsheet's cells come as text and as a picture of them, and the text is what is meant.
  const onPaste = (event: ClipboardEvent) => {
    const pasted = event.clipboardData;
    if (!pasted?.files.length || (pasted.types.includes("text/html") && pasted.getData("text/plain"))) return;
    event.preventDefault();
    attach([...pasted.files]);
  };

  // The text leaves the box only once the server has it, and what was typed meanwhile stays.
  const deliver = async (profile?: string) => {
    await props.send(text, files, profile);
    setFiles((now) => now.filter((file) => !files.includes(file)));
    const now = input.current?.value ?? text;
    write(now.startsWith(text) ? now.slice(text.length) : now);
  };

  const submit = (event: Event) => {
    event.preventDefault();
    if (!props.stop && !empty) void sending.run(deliver);
  };

  const model = profileById(props.model?.chosen);
  const refused = sending.error?.code === BLOCKED;
  // The model was blocked, or taken away, after the list was read.
  const outdated = refused || sending.error?.code === "no_profile";
  useEffect(() => void (outdated && profiles.load()), [outdated]);
  const sends = !empty && !props.stop;
  const goOnWith = ({ id }: { id: string }) =>
    sending.run(async () => {
      await props.model?.choose(id);
      focusComposer();
      if (sends) await deliver(id);
    });

  const onKeyDown = (event: KeyboardEvent) => {
    if (isSendKey(event)) submit(event);
    else if (event.key === "/" && !text && !event.ctrlKey && !event.metaKey && prompts.rows.value?.length) {
      event.preventDefault();
      choosePrompt(insert);
    } else if (event.key === "Escape" && !event.isComposing && !event.shiftKey) props.stop?.();
  };

  return (
    <div class="composer-area">
      <QuotaWarning busy={sending.busy || !!props.stop} hidden={sending.error?.code === "quota_exceeded"} />
      {lost && (
        <Notice tone="warning">
          This browser could not keep your files. Attach again: <bdi>{lost}</bdi>
        </Notice>
      )}
      {model?.blocked && !(props.model?.told && empty) && (
        <BlockedModel verb={sends ? "Send with" : "Use"} busy={sending.busy} choose={goOnWith}>
          <bdi>{model.name}</bdi> is blocked. {model.blocked}
        </BlockedModel>
      )}
      <FormError error={refused && model?.blocked ? null : sending.error} />
      <form class={dropping ? "composer dropping" : "composer"} onSubmit={submit}>
        {picker.input}
        <PendingFiles
          files={files}
          remove={(gone) => setFiles((now) => now.filter((file) => file !== gone))}
        />
        <textarea
          ref={input}
          id="composer"
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder={props.placeholder ?? "Write a message…"}
          value={text}
          onInput={(event) => {
            sending.clear();
            write(event.currentTarget.value);
          }}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        <div class="composer-tools">
          <Menu label="Add" trigger={<Plus />}>
            <MenuItem icon={Paperclip} onSelect={picker.open}>
              Attach files
            </MenuItem>
            <MenuItem icon={NotebookText} onSelect={() => choosePrompt(insert)}>
              Use a saved prompt
            </MenuItem>
            <MenuItem icon={Save} disabled={!text.trim()} onSelect={() => editPrompt({ text })}>
              Save this as a prompt
            </MenuItem>
          </Menu>
          {props.tools}
          {props.stop ? (
            <button
              key="stop"
              id="stop"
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
              disabled={empty}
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
