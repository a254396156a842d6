import { useSignalEffect } from "@preact/signals";
import { ArrowDown } from "lucide-preact";
import { Fragment } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Markers, Notices } from "../context/markers";
import { LoadMore } from "../ui/states";
import { toastError } from "../ui/toasts";
import { grouped } from "./grouping";
import { LiveMessage } from "./live-message";
import { useAnchor, useFollow } from "./scroll";
import type { Thread } from "./thread";
import { TurnStatus } from "./turn-status";

export function Transcript({ thread }: { thread: Thread }) {
  const { viewport, following, toEnd, reveal } = useFollow();
  const [entries, older, newer] = [thread.entries.value, thread.older.value, thread.newer.value];
  const sought = thread.sought.value;
  useAnchor(viewport, entries[0]?.peek().id);
  useSignalEffect(() => {
    if (thread.asked.value) toEnd();
  });
  useLayoutEffect(() => {
    const target = sought && document.getElementById(`m-${sought.id}`);
    if (target) reveal(target);
  }, [sought]);
  const groups = grouped(entries, (entry) => entry.peek());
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
          {groups.map(({ row, continuations, results }, index) => (
            <Fragment key={row.peek().id}>
              <Markers
                memory={thread.memory}
                after={groups[index - 1]?.row.peek().seq}
                seq={row.peek().seq}
              />
              <LiveMessage entry={row} rest={continuations} results={results} thread={thread} />
            </Fragment>
          ))}
          {!entries.length && <p class="hint centred">Nothing has been said in this chat yet.</p>}
          {newer ? (
            <LoadMore
              key={newer}
              load={() => {
                following.value = false;
                thread.loadNewer().catch(toastError);
              }}
            >
              Show later messages
            </LoadMore>
          ) : (
            <>
              <TurnStatus thread={thread} />
              <Notices thread={thread} />
            </>
          )}
        </div>
      </section>
      {(newer || !following.value) && (
        <button
          type="button"
          class="icon-button to-end"
          aria-label="Go to the latest message"
          onClick={thread.showLatest}
        >
          <ArrowDown />
        </button>
      )}
    </div>
  );
}
