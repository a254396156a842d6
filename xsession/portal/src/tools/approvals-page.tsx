import { ShieldQuestion } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import type { ListedToolRun } from "../api/types";
import { Heading } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { Pages } from "../state/pages";
import { moment } from "../ui/format";
import { Empty, Notice, Paged } from "../ui/states";
import { Approval } from "./run-view";

const WAITING = "tool-calls/?status=awaiting_approval&writable=true";
const REFRESH_MS = 5000;

/** Every tool call that the person can decide, whichever chat it is in. */
export function ApprovalsPage() {
  const calls = useMemo(() => new Pages<ListedToolRun>(WAITING), []);
  // New calls wait behind a button: one that slid under the pointer could be approved unread.
  const latest = useMemo(() => new Pages<ListedToolRun>(WAITING), []);
  useEffect(() => {
    const timer = setInterval(
      () => document.hidden || (calls.rows.value?.length ? latest : calls).load(),
      REFRESH_MS,
    );
    return () => clearInterval(timer);
  }, []);
  const reload = () => {
    latest.rows.value = null;
    return calls.load();
  };
  const shown = calls.rows.value ?? [];
  const more = latest.rows.value?.some((call) => !shown.some(({ id }) => id === call.id));
  const decided = (id: string) => {
    latest.rows.value = null;
    calls.rows.value = calls.rows.value?.filter((call) => call.id !== id) ?? null;
  };
  const show = (
    <button type="button" class="button small" onClick={reload}>
      Show them
    </button>
  );
  return (
    <>
      <TopBar title="Approvals" quiet />
      <div class="page scrolls">
        <div class="column">
          <Heading title="Approvals">
            Tool calls that wait for a decision, in your chats and in those that you may write in.
          </Heading>
          <Paged from={calls}>
            {(rows) =>
              rows.length ? (
                rows.map((call) => (
                  <div key={call.id} class="waiting-call">
                    <p class="hint">
                      <a href={`/c/${call.conversation}/`} dir="auto">
                        {titleOf({ title: call.conversation_title })}
                      </a>{" "}
                      · {moment(call.created_at)}
                    </p>
                    <Approval run={call} decided={() => decided(call.id)} />
                  </div>
                ))
              ) : (
                <Empty icon={ShieldQuestion} title="Nothing waits for you">
                  <p>A call that needs your approval will show here.</p>
                </Empty>
              )
            }
          </Paged>
          {more && <Notice action={show}>More calls have come in.</Notice>}
        </div>
      </div>
    </>
  );
}
