import type { Answers } from "../api/types";
import { Markdown } from "../markdown/markdown";
import { useFetched } from "../state/fetched";
import { closeDialog, openDialog } from "../ui/dialogs";
import { LoadFailure, Skeleton } from "../ui/states";
import { toastError } from "../ui/toasts";
import type { Thread } from "./thread";

function SideBySide({ thread, message }: { thread: Thread; message: string }) {
  const { value, error, retry } = useFetched<Answers>(`messages/${message}/answers/`);
  if (!value) return error ? <LoadFailure error={error} retry={retry} /> : <Skeleton />;
  const shown = new Set(thread.entries.value.map((entry) => entry.peek().id));
  return (
    <div class="side-by-side">
      {value.answers.map((answer, at) => (
        <section key={answer.id} class="card padded" aria-label={`Answer ${at + 1}`}>
          <header>
            <bdi class="clip">{answer.model || `Answer ${at + 1}`}</bdi>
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
    </div>
  );
}

export const compare = (thread: Thread, message: string) =>
  openDialog("Compare answers", <SideBySide thread={thread} message={message} />, { wide: true });
