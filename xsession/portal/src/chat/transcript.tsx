import { useSignalEffect } from "@preact/signals";
import { ArrowDown } from "lucide-preact";
import { LoadMore } from "../ui/states";
import { toastError } from "../ui/toasts";
import { MessageView } from "./message";
import { useAnchor, useFollow } from "./scroll";
import type { Thread } from "./thread";
import { TurnStatus } from "./turn-status";

export function Transcript({ thread }: { thread: Thread }) {
  const { viewport, following, toEnd } = useFollow();
  const [entries, older] = [thread.entries.value, thread.older.value];
  useAnchor(viewport, entries[0]?.peek().id);
  useSignalEffect(() => {
    if (thread.asked.value) toEnd();
  });
  return (
    <div class="transcript-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={viewport} class="transcript scrolls" aria-label="Messages" tabIndex={0}>
        <div class="column">
          {older && (
            <LoadMore key={older} load={() => thread.loadOlder().catch(toastError)}>
              Show earlier messages
            </LoadMore>
          )}
          {entries.map((entry) => (
            <MessageView key={entry.peek().id} entry={entry} thread={thread} />
          ))}
          {!entries.length && <p class="hint centred">Nothing has been said in this chat yet.</p>}
          <TurnStatus thread={thread} />
        </div>
      </section>
      {!following.value && (
        <button
          type="button"
          class="icon-button to-end"
          aria-label="Go to the latest message"
          onClick={toEnd}
        >
          <ArrowDown />
        </button>
      )}
    </div>
  );
}
