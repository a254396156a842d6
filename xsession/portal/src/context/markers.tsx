// What the transcript itself says about the context.
import type { Thread } from "../chat/thread";
import { Notice } from "../ui/states";
import { type Memory, panelOpen } from "./memory";
import { openSummary } from "./summary";

/** The lines above the message `seq`, which follows the message `after`. */
export function Markers({ memory, after, seq }: { memory: Memory; after?: number; seq: number }) {
  const overview = memory.overview.value;
  if (!overview || after === undefined) return null;
  const through = overview.summary_through_seq ?? 0;
  const leftOut = overview.notices.some(({ code }) => code === "messages_left_out");
  return (
    <>
      {after <= through && through < seq && (
        <p class="marker">
          <span>
            The messages above reach the model as a summary.{" "}
            <button type="button" class="link" onClick={() => openSummary(memory)}>
              Read it
            </button>
          </span>
        </p>
      )}
      {leftOut && overview.first_seq === seq && (
        <p class="marker warning">
          <span>Messages just above no longer fit, and no summary covers them.</span>
        </p>
      )}
    </>
  );
}

/** What the last turn had to leave out, and what the next one will. */
export function Notices({ thread }: { thread: Thread }) {
  const told = [...(thread.turn.value?.notices ?? []), ...(thread.memory.overview.value?.notices ?? [])];
  // The composer shows the quota, as it stands now.
  const messages = [
    ...new Set(told.filter(({ code }) => code !== "quota_warning").map(({ message }) => message)),
  ];
  if (!messages.length || thread.live.value) return null;
  const review = thread.mine.value && !panelOpen.value && (
    <button type="button" class="button small" onClick={() => (panelOpen.value = true)}>
      See context
    </button>
  );
  return (
    <div class="turn-status">
      <Notice tone="warning" action={review}>
        {messages.join(" ")}
      </Notice>
    </div>
  );
}
