import { useSignalEffect } from "@preact/signals";
import {
  Download,
  Ellipsis,
  FileText,
  FileUp,
  FileX,
  Plus,
  Replace,
  ScanText,
  Search,
  X,
} from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { api, asApiError, download } from "../api/client";
import type { Project, ProjectFile } from "../api/types";
import { showFileText } from "../chat/file-text";
import { Row } from "../settings/layout";
import { Pages } from "../state/pages";
import { confirmThen } from "../ui/dialogs";
import { useFilePicker } from "../ui/files";
import { bytes, count, plural } from "../ui/format";
import { IconButton } from "../ui/icon-button";
import { Menu, MenuItem } from "../ui/menu";
import { Notice, Paged } from "../ui/states";
import { useProjectDrop } from "./project-drop";
import { type Upload, type Uploads, uploadsTo } from "./project-uploads";
import { projects } from "./state";

const POLL = 1000;
const PAGE = "20";
const UPLOADS_SHOWN = 5;
const SEARCHED_FROM = 10;

function Sending({ upload }: { upload: Upload }) {
  const { name, size } = upload.file;
  const sent = upload.sent.value;
  const state = sent === null ? "Waiting" : sent < 1 ? "Uploading" : "Reading";
  return (
    <Row lead={<FileUp />} title={name} detail={`${state} · ${bytes(size)}`}>
      {sent !== null && <progress aria-label={`Upload of ${name}`} value={sent} />}
    </Row>
  );
}

function Progress({ uploads }: { uploads: Uploads }) {
  const [open, failed, ended] = [uploads.open.value, uploads.failed.value, uploads.ended.value];
  const buttons = (some: Upload[], what: string) => (
    <>
      <button type="button" class="button small" onClick={() => uploads.retry(some)}>
        Try again
      </button>
      <IconButton label={`Dismiss ${what}`} icon={X} onClick={() => uploads.dismiss(some)} />
    </>
  );
  return (
    <>
      {failed.length > 0 && (
        <Notice tone="error" action={buttons(failed, "the failures")}>
          <ul class="upload-failures" tabIndex={failed.length > UPLOADS_SHOWN ? 0 : undefined}>
            {failed.map(({ key, error }) => (
              <li key={key}>{error}</li>
            ))}
          </ul>
        </Notice>
      )}
      {open.length > 0 && (
        <ul class="card" aria-label="Uploads">
          {open.slice(0, UPLOADS_SHOWN).map((upload) => (
            <Sending key={upload.key} upload={upload} />
          ))}
          {open.length > UPLOADS_SHOWN && (
            <li class="row">
              <span class="row-text hint">
                {count(ended)} of {plural(ended + open.length, "file")} sent. Keep this tab open.
              </span>
              <button type="button" class="button small" onClick={uploads.cancel}>
                Cancel the rest
              </button>
            </li>
          )}
        </ul>
      )}
    </>
  );
}

function FileRow(props: { file: ProjectFile; url: string; replace?(): void; remove?(): void }) {
  const { name, status, error, characters, warnings } = props.file;
  const read = [plural(characters, "character"), ...warnings].join(" · ");
  return (
    <Row
      lead={status === "failed" ? <FileX /> : <FileText />}
      title={name}
      tags={status === "failed" && <span class="tag warning">Not read</span>}
      detail={{ ready: read, reading: "Reading…", failed: error }[status]}
    >
      <Menu label={`Actions for ${name}`} trigger={<Ellipsis />}>
        {status === "ready" && (
          <MenuItem icon={ScanText} onSelect={() => showFileText(name, props.url)}>
            Show the text that was read
          </MenuItem>
        )}
        <MenuItem icon={Download} onSelect={() => download(`${props.url}original/`)}>
          Download
        </MenuItem>
        {props.replace && (
          <MenuItem icon={Replace} onSelect={props.replace}>
            Replace
          </MenuItem>
        )}
      </Menu>
      {props.remove && <IconButton label={`Remove ${name}`} icon={X} onClick={props.remove} />}
    </Row>
  );
}

/** Reads again the project's counts and, in one request, the rows that are shown. */
async function refresh(id: string, files: Pages<ProjectFile>): Promise<void> {
  // The counts first: once they say that nothing is being read, the rows are final.
  const project = await api.get<Project>(`projects/${id}/`);
  await files.load();
  projects.rows.value = projects.rows.value?.map((each) => (each.id === id ? project : each)) ?? null;
}

export function ProjectFiles({ project }: { project: Project }) {
  const url = `projects/${project.id}/files/`;
  const editable = project.access !== "read";
  const [name, setName] = useState("");
  const [onlyFailed, setOnlyFailed] = useState(false);
  const status = onlyFailed && project.files_failed ? "failed" : "";
  const path = `${url}?${new URLSearchParams({ name, status, page_size: PAGE })}`;
  const files = useMemo(() => new Pages<ProjectFile>(path), [path]);
  const uploads = uploadsTo(url);

  const stale = useRef(false);
  useSignalEffect(() => {
    if (uploads.lastStored.value) stale.current = true;
  });
  const reading = project.files_reading > 0;
  const sending = uploads.open.value.length > 0;
  useEffect(() => {
    let timer: number | undefined;
    let wanted = true;
    const poll = async () => {
      if (stale.current || reading) {
        stale.current = false;
        await refresh(project.id, files).catch((error) => {
          // A refusal means that the project is gone, or is no longer shared.
          if (asApiError(error).refused) void projects.load();
          else stale.current = true;
        });
      }
      if (wanted) timer = setTimeout(poll, POLL);
    };
    void poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [files, reading, sending]);

  const replaced = useRef<string | undefined>(undefined);
  const picker = useFilePicker((chosen) =>
    uploads.add(chosen, chosen.length === 1 ? replaced.current : undefined),
  );
  const pick = (replaces?: string) => {
    replaced.current = replaces;
    picker.open();
  };
  const dropping = useProjectDrop(editable ? uploads.add : null);
  const remove = (file: ProjectFile) =>
    confirmThen({
      title: `Remove ${file.name}?`,
      text: "The project’s chats can no longer read it.",
      verb: "Remove",
      run: () => api.delete(`${url}${file.id}/`).then(() => refresh(project.id, files)),
    });

  const total = project.files_ready + project.files_reading + project.files_failed;
  const none = editable
    ? "Drop files or a folder here. Every chat of the project can read them."
    : "This project has no files.";
  return (
    <section class={dropping ? "project-files dropping" : "project-files"} aria-label="Files">
      <div class="section-title">
        <h3>Files</h3>
        <span class="hint" role="status">
          {total > 0 && count(project.files_ready)}
          {reading && ` ready, ${count(project.files_reading)} being read`}
        </span>
        {project.files_failed > 0 && (
          <button
            type="button"
            class={onlyFailed ? "chip set" : "chip"}
            aria-pressed={onlyFailed}
            onClick={() => setOnlyFailed(!onlyFailed)}
          >
            {count(project.files_failed)} not read
          </button>
        )}
        {picker.input}
        {editable && (
          <button type="button" class="button small" onClick={() => pick()}>
            <Plus />
            Add files
          </button>
        )}
      </div>
      <Progress uploads={uploads} />
      {(total > SEARCHED_FROM || name) && (
        <search class="search-box">
          <Search />
          <input
            type="search"
            dir="auto"
            aria-label="Find a file by name"
            placeholder="Find a file by name"
            onInput={(event) => setName(event.currentTarget.value.trim())}
          />
        </search>
      )}
      <Paged from={files} onRequest>
        {(rows) =>
          rows.length ? (
            <ul class="card">
              {rows.map((file) => (
                <FileRow
                  key={file.id}
                  file={file}
                  url={`${url}${file.id}/`}
                  {...(editable && { replace: () => pick(file.id), remove: () => remove(file) })}
                />
              ))}
            </ul>
          ) : (
            <p class="hint">{name ? "No file has that in its name." : none}</p>
          )
        }
      </Paged>
    </section>
  );
}
