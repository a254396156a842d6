import { FileText, Image, ScanText, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { tab } from "../api/boot";
import { ApiError, api } from "../api/client";
import type { Attachment, PendingAttachment } from "../api/types";
import { draftFiles } from "../state/draft-files";
import { ownKey, remembered } from "../state/session";
import { bytes } from "../ui/format";
import { IconButton } from "../ui/icon-button";
import { toastError } from "../ui/toasts";
import { confirmWarnings, showFileText } from "./file-text";

const uploaded = new WeakMap<File, { url: string; id: string }>();

const MOST_FILES = 20;
const SHOWN_BY_BROWSERS = /^image\/(png|jpeg|gif|webp)$/;
const waiting = new Map<string, File[]>();

/** A draft's files. They outlast a reload. If the browser could not keep them, `lost` has their names. */
export function usePendingFiles(draft: string) {
  const key = `files:${draft}`;
  const [files, show] = useState(() => waiting.get(key) ?? []);
  const [lost, setLost] = useState("");
  const change = (how: (now: File[]) => File[]) => {
    const wanted = how(waiting.get(key) ?? []);
    const kept = wanted.slice(0, MOST_FILES);
    if (wanted.length > MOST_FILES)
      toastError(
        new ApiError(
          400,
          "too_many_files",
          `A message takes ${MOST_FILES} files. Those from ${wanted[MOST_FILES]?.name} on were left out.`,
        ),
      );
    waiting.set(key, kept);
    remembered.set(key, kept.map(({ name }) => name).join(", "));
    draftFiles.set(ownKey(key), kept).catch(() => {}); // The names above tell of it after a reload.
    show(kept);
    setLost("");
  };
  useEffect(() => {
    const names = remembered.get(key);
    if (waiting.has(key) || !names) return;
    const restore = (kept: File[]) => (kept.length ? change((now) => [...kept, ...now]) : setLost(names));
    draftFiles.get(ownKey(key)).then(restore, () => setLost(names));
  }, [key]);
  return { files, lost, change };
}

/** Their ids, once the person has seen any warnings. Sending again after a refusal does not upload them again. */
export async function uploadAll(url: string, files: File[]): Promise<string[]> {
  const ids = [];
  for (const file of files) {
    let known = uploaded.get(file);
    if (known?.url !== url)
      known = { url, id: (await api.upload<Attachment>(`${url}attachments/`, file)).id };
    uploaded.set(file, known);
    ids.push(known.id);
  }
  if (!ids.length) return ids;
  const checked = await api.post<PendingAttachment[]>(`${url}attachments/check/`, { attachments: ids });
  const warned = checked.filter(({ warnings }) => warnings.length);
  if (warned.length && !(await confirmWarnings(url, warned)))
    throw new ApiError(400, "not_sent", "The message was not sent.");
  return ids;
}

export function PendingFiles({ files, remove }: { files: File[]; remove(file: File): void }) {
  if (!files.length) return null;
  return (
    <ul class="files" aria-label="Files to send">
      {files.map((file, at) => (
        <li key={at} class="file">
          {file.type.startsWith("image/") ? <Image /> : <FileText />}
          <bdi class="clip">{file.name}</bdi>
          {!file.type.startsWith("image/") && (
            <IconButton
              label={`Show the text read from ${file.name}`}
              icon={ScanText}
              onClick={() => showFileText(file.name, file)}
            />
          )}
          <button
            type="button"
            class="icon-button"
            aria-label={`Remove ${file.name}`}
            onClick={() => remove(file)}
          >
            <X />
          </button>
        </li>
      ))}
    </ul>
  );
}

/** With no `url`, as in an archive, the files are only named. */
export function SentFiles({ files, url }: { files: Attachment[]; url?: string }) {
  if (!files.length) return null;
  return (
    <ul class="files" aria-label="Attached files">
      {files.map(({ id, name, media_type, size }) => {
        const href = url && `/api/v1/${url}attachments/${id}/?tenant=${tab.tenant}`;
        return (
          <li key={id} class="sent-file">
            {href && SHOWN_BY_BROWSERS.test(media_type) ? (
              <a href={href} target="_blank" rel="noopener">
                <img class="picture" src={href} alt={name} loading="lazy" />
              </a>
            ) : (
              <a class="file" href={href} download>
                <FileText />
                <bdi class="clip">{name}</bdi>
                <span class="hint">{bytes(size)}</span>
              </a>
            )}
            {url && !media_type.startsWith("image/") && (
              <IconButton
                label={`Show the text read from ${name}`}
                icon={ScanText}
                onClick={() => showFileText(name, `${url}attachments/${id}/`)}
              />
            )}
          </li>
        );
      })}
    </ul>
  );
}
