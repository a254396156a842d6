import { Shrink, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { api } from "../api/client";
import type { Context, Summary } from "../api/types";
import type { Thread } from "../chat/thread";
import { phone } from "../shell/drawer";
import { useAction } from "../ui/action";
import { FormError } from "../ui/forms";
import { LoadFailure, Notice, Skeleton } from "../ui/states";
import { panelOpen } from "./memory";
import { Meter } from "./meter";
import { Pins } from "./pins";
import { Rules } from "./rules";
import { Section } from "./section";
import { failedGates, Gates, openHistory, openSummary } from "./summary";

/** How the last compaction went, unless it simply became the summary in use. */
function LastAttempt({ summary }: { summary: Summary }) {
  if (summary.status === "prepared") return <Notice>A summary is ready for when the context fills.</Notice>;
  if (summary.origin === "correction" || !["rejected", "failed"].includes(summary.status)) return null;
  return (
    <Notice tone="warning">
      The last summary {summary.status === "rejected" ? "was rejected" : "failed"}, so nothing was changed.{" "}
      {summary.error?.message}
      <Gates gates={failedGates(summary)} />
    </Notice>
  );
}

function Summaries({ thread, overview }: { thread: Thread; overview: Context }) {
  const { memory } = thread;
  const action = useAction();
  const compact = (
    <button
      type="button"
      class="button small"
      title="Summarise all but the most recent turns now"
      aria-busy={action.busy || memory.summarising}
      disabled={thread.live.value || memory.summarising}
      onClick={() => action.run(() => api.post(`${memory.url}compact/`).then(memory.refresh))}
    >
      <Shrink />
      Compact
    </button>
  );
  return (
    <Section title="Summary" action={compact}>
      <p class="hint">
        {overview.summary_id
          ? "A checked summary stands in for the older messages. The originals are all kept."
          : "None is in use. A summary replaces older turns only after it passes its checks."}
      </p>
      <FormError error={action.error} />
      {overview.last_compaction && <LastAttempt summary={overview.last_compaction} />}
      <div class="inline">
        {overview.summary_id && (
          <button type="button" class="link" onClick={() => openSummary(memory)}>
            Read the summary
          </button>
        )}
        {overview.last_compaction && (
          <button type="button" class="link" onClick={() => openHistory(memory)}>
            History
          </button>
        )}
      </div>
    </Section>
  );
}

function close(): void {
  panelOpen.value = false;
  requestAnimationFrame(() => document.getElementById("context-button")?.focus());
}

/** Beside the chat, or in its place on a phone: everything that the model is told. */
export function ContextPanel({ thread }: { thread: Thread }) {
  const { memory } = thread;
  const [overview, error] = [memory.overview.value, memory.error.value];
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    if (document.activeElement?.id === "context-button" || phone.value) panel.current?.focus();
  }, []);
  const show = (message: string) => {
    if (getComputedStyle(panel.current as HTMLElement).position === "absolute") panelOpen.value = false;
    void thread.show(message);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !document.querySelector(".menu:popover-open")) close();
  };
  return (
    <aside ref={panel} class="panel" aria-label="Context" tabIndex={-1} onKeyDown={onKeyDown}>
      <header class="top-bar">
        <h2>Context</h2>
        <button type="button" class="icon-button" aria-label="Close context" onClick={close}>
          <X />
        </button>
      </header>
      <div class="scrolls">
        {error && <LoadFailure error={error} retry={memory.refresh} />}
        {overview ? (
          <>
            <Meter overview={overview} />
            <Rules thread={thread} overview={overview} show={show} />
            <Pins overview={overview} show={show} />
            <Summaries thread={thread} overview={overview} />
          </>
        ) : (
          !error && <Skeleton />
        )}
      </div>
    </aside>
  );
}
