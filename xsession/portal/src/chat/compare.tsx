import { useState } from "preact/hooks";
import type { Answers } from "../api/types";
import { Markdown } from "../markdown/markdown";
import { useFetched } from "../state/fetched";
import { closeDialog, openDialog } from "../ui/dialogs";
import { LoadFailure, Skeleton } from "../ui/states";
import { toastError } from "../ui/toasts";
import { whole } from "./grouping";
import type { Thread } from "./thread";

/** One page of answers, of which `before` came earlier, and the way to the next. */
function Cards({ thread, path, before }: { thread: Thread; path: string; before: number }) {
  const { value, error, retry } = useFetched<Answers>(path);
  const [more, setMore] = useState(false);
  if (!value) return error ? <LoadFailure error={error} retry={retry} /> : <Skeleton />;
  const shown = new Set(thread.entries.value.map((entry) => entry.peek().id));
  return (
    <>
      {value.answers
        .map((start) => whole(start, start.continuations))
        .map((answer, at) => (
          <section key={answer.id} class="card padded" aria-label={`Answer ${before + at + 1}`}>
            <header>
              <bdi class="clip">{answer.model || `Answer ${before + at + 1}`}</bdi>
              {shown.has(answer.id) ? (
                <span class="tag accent">In use</span>
              ) : (
                <button
                  type="button"
                  class="button small"
                  disabled={thread.live.value}
                  onClick={() => thread.select(answer.id).then(closeDialog, toastError)}
                >
                  Use this one
                </button>
              )}
            </header>
            <Markdown text={answer.content} />
          </section>
        ))}
      {value.next &&
        (more ? (
          <Cards thread={thread} path={value.next} before={before + value.answers.length} />
        ) : (
          <button type="button" class="button" onClick={() => setMore(true)}>
            Show more answers
          </button>
        ))}
    </>
  );
}

export const compare = (thread: Thread, message: string) =>
  openDialog(
    "Compare answers",
    <div class="side-by-side">
      <Cards thread={thread} path={`messages/${message}/answers/?page_size=10`} before={0} />
    </div>,
    { wide: true },
  );
