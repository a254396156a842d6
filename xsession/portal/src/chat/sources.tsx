// What an answer's request was given. Each source, and each citation of it, opens where it came from.
import type { AnswerSource } from "../api/types";
import type { Citations } from "../markdown/citations";
import { titleOf } from "../state/conversations";
import { navigate } from "../state/router";
import { Fold } from "../ui/fold";
import { day, plural } from "../ui/format";
import { placeName, showPassage } from "./file-passage";
import type { Thread } from "./thread";

const SPEAKERS = { user: "User", assistant: "Answer", tool: "Tool result" };

function addressOf(source: AnswerSource): string | undefined {
  if (source.url) return /^https?:\/\//i.test(source.url) ? source.url : undefined;
  if (source.archive) return `/archives/${source.archive}/?seq=${source.seq}`;
  return `/c/${source.conversation}/?message=${source.message}`;
}

const isHere = (source: AnswerSource, thread?: Thread) => !!thread && source.conversation === thread.id;

function nameOf(source: AnswerSource, thread?: Thread): string {
  if (source.file) return placeName(source);
  if (source.url) return source.name || source.url;
  return isHere(source, thread) ? "This chat" : titleOf({ title: source.name });
}

function open(source: AnswerSource, thread?: Thread): void {
  const { file, offset = 0, message } = source;
  const address = addressOf(source);
  if (file) showPassage({ ...source, file, marks: [[offset, offset + [...source.text].length]] });
  else if (message && isHere(source, thread)) void thread?.show(message);
  else if (address && source.url) window.open(address, "_blank", "noopener,noreferrer");
  else if (address) navigate(address);
}

/** An answer that was continued may have given one number to two passages, and that then cites neither. */
export function citationsOf(sources: AnswerSource[], thread?: Thread): Citations {
  const clear = (source: AnswerSource) =>
    sources.every((other) => other.number !== source.number || other.text === source.text);
  return new Map(
    sources
      .filter(clear)
      .map((source) => [source.number, { label: nameOf(source, thread), open: () => open(source, thread) }]),
  );
}

function SourceRow({ source, thread }: { source: AnswerSource; thread?: Thread }) {
  const content = (
    <>
      <span class="source-head">
        <span class="tag">{source.number}</span>
        <bdi class="clip">{source.file ? source.name : nameOf(source, thread)}</bdi>
        {source.archive && <span class="tag">Archived</span>}
        {source.place && <bdi class="hint clip">{source.place}</bdi>}
        {source.role && source.created_at && (
          <span class="hint">
            {SPEAKERS[source.role]} · {day(source.created_at)}
          </span>
        )}
      </span>
      <span class="source-text" dir="auto">
        {source.text}
      </span>
    </>
  );
  const onClick = (event: MouseEvent) => {
    if (!isHere(source, thread) || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    open(source, thread);
  };
  const outside = source.url ? { target: "_blank", rel: "noopener noreferrer" } : {};
  return (
    <li>
      {source.file ? (
        <button type="button" class="source" onClick={() => open(source, thread)}>
          {content}
        </button>
      ) : (
        <a class="source" href={addressOf(source)} onClick={onClick} {...outside}>
          {content}
        </a>
      )}
    </li>
  );
}

export function Sources({ sources, thread }: { sources: AnswerSource[]; thread?: Thread }) {
  return (
    <Fold class="sources" label={plural(sources.length, "source")}>
      <ol aria-label="Sources">
        {sources.map((source, at) => (
          <SourceRow key={at} {...{ source, thread }} />
        ))}
      </ol>
    </Fold>
  );
}
