import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { FileText, PendingAttachment } from "../api/types";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { LoadFailure, Notice, Skeleton } from "../ui/states";

/** The text that is read from a file: one on this computer, or the stored one at this address. */
function ReadText({ from, warned }: { from: File | string; warned?: boolean }) {
  const [read, setRead] = useState<FileText>();
  const action = useAction();
  const load = () =>
    action.run(async () => {
      const query = `?offset=${read?.next_offset ?? 0}`;
      const page = await (from instanceof File
        ? api.upload<FileText>(`conversations/read-file/${query}`, from)
        : api.get<FileText>(`${from}text/${query}`));
      setRead({ ...page, text: (read?.text ?? "") + page.text });
    });
  useEffect(() => void load(), []);
  return (
    <div class="form">
      {!warned && !!read?.warnings.length && <Notice tone="warning">{read.warnings.join(" ")}</Notice>}
      {read ? <p class="plain">{read.text}</p> : !action.error && <Skeleton />}
      {action.error && <LoadFailure error={action.error} retry={load} />}
      {!!read?.next_offset && (
        <button type="button" class="button small" aria-busy={action.busy} onClick={load}>
          Show more
        </button>
      )}
    </div>
  );
}

export const showFileText = (name: string, from: File | string) =>
  openDialog(`Text read from ${name}`, <ReadText from={from} />, { wide: true });

function Warnings(props: { url: string; files: PendingAttachment[]; answer(send: boolean): void }) {
  useLayoutEffect(() => () => props.answer(false), []);
  const send = () => {
    props.answer(true);
    closeDialog();
  };
  return (
    <div class="form">
      {props.files.map(({ id, name, kind, warnings }) => (
        <div key={id}>
          <Notice tone="warning">
            <bdi>{name}</bdi>: {warnings.join(" ")}
          </Notice>
          {kind === "document" && (
            <Fold label="The text that was read">
              <ReadText from={`${props.url}attachments/${id}/`} warned />
            </Fold>
          )}
        </div>
      ))}
      <DialogActions>
        <button type="button" class="button primary" onClick={send}>
          Send anyway
        </button>
      </DialogActions>
    </div>
  );
}

/** Says what the model will not get of these files, and asks whether to send them. */
export const confirmWarnings = (url: string, files: PendingAttachment[]): Promise<boolean> =>
  new Promise((answer) =>
    openDialog("Before you send", <Warnings url={url} files={files} answer={answer} />, { wide: true }),
  );
