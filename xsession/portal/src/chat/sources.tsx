// What recall gave the model for an answer. Each source opens the message or page that it came from.
import type { AnswerSource } from "../api/types";
import { titleOf } from "../state/conversations";
import { Fold } from "../ui/fold";
import { day, plural } from "../ui/format";
import type { Thread } from "./thread";

const SPEAKERS = { user: "User", assistant: "Answer", tool: "Tool result" };

function addressOf(source: AnswerSource): string | undefined {
  if (source.url) return /^https?:\/\//i.test(source.url) ? source.url : undefined;
  if (source.archive) return `/archives/${source.archive}/?seq=${source.seq}`;
  return `/c/${source.conversation}/?message=${source.message}`;
}

function SourceRow({ source, thread }: { source: AnswerSource; thread?: Thread }) {
  const here = thread && source.conversation === thread.id;
  const open = (event: MouseEvent) => {
    if (!here || !source.message || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    void thread.show(source.message);
  };
  const outside = source.url ? { target: "_blank", rel: "noopener noreferrer" } : {};
  return (
    <li>
      <a class="source" href={addressOf(source)} onClick={open} {...outside}>
        <span class="source-head">
          <span class="tag">{source.number}</span>
          <bdi class="clip">
            {here ? "This chat" : source.url ? source.name || source.url : titleOf({ title: source.name })}
          </bdi>
          {source.archive && <span class="tag">Archived</span>}
          {source.role && source.created_at && (
            <span class="hint">
              {SPEAKERS[source.role]} · {day(source.created_at)}
            </span>
          )}
        </span>
        <span class="source-text" dir="auto">
          {source.text}
        </span>
      </a>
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
