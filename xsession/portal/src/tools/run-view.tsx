import { useComputed } from "@preact/signals";
import { Link2, ShieldQuestion } from "lucide-preact";
import { tab } from "../api/boot";
import { api, download } from "../api/client";
import type { Message, ToolCall, ToolRun } from "../api/types";
import { InlineApp } from "../apps/app-frame";
import { focusComposer } from "../chat/composer";
import { LongText } from "../chat/long-text";
import type { Thread } from "../chat/thread";
import { ToolLabel, ToolUse } from "../chat/tool-calls";
import { memberName } from "../state/members";
import { me } from "../state/session";
import { useAction } from "../ui/action";
import { Fold } from "../ui/fold";
import { Form, FormError, text } from "../ui/forms";
import { Notice } from "../ui/states";
import { toastError } from "../ui/toasts";

const STATES: Partial<Record<ToolRun["status"], string>> = {
  awaiting_approval: "Needs approval",
  failed: "Failed",
  denied: "Denied",
  not_run: "Not run",
  unknown: "Outcome unknown",
};

const duration = (ms: number) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function Approval({ run, decided }: { run: ToolRun; decided?(): void }) {
  const action = useAction();
  // Not to the next approval: a second Enter would answer it unread.
  const decide = (verb: string, body = {}) =>
    api.post(`tool-calls/${run.id}/${verb}/`, body).then(decided ?? (() => run.message && focusComposer()));
  const deny = (data: FormData) => decide("deny", { reason: text(data, "reason") });
  return (
    <section class="approval" aria-label={`Approval of ${run.name}`}>
      <h3>
        <ShieldQuestion />
        <span>
          {run.message ? "The model" : "An app"} asks to run <code>{run.name}</code> on{" "}
          <bdi>{run.server_name}</bdi>
          {run.started_by && run.started_by !== me.value.id && (
            <>
              , as <bdi>{memberName(run.started_by)}</bdi>
            </>
          )}
        </span>
      </h3>
      <LongText text={JSON.stringify(run.arguments, null, 2)} unfolded />
      <Form action={action} submit={deny} class="field">
        <div class="inline">
          <input
            name="reason"
            dir="auto"
            aria-label="Reason for denying"
            placeholder="Reason for denying (optional)"
          />
          <button type="submit" class="button">
            Deny
          </button>
          <button type="button" class="button primary" onClick={() => action.run(() => decide("approve"))}>
            Approve
          </button>
        </div>
        <FormError error={action.error} />
      </Form>
    </section>
  );
}

/** The calls of apps that wait for the person. The model's are shown where it made them. */
export function AppApprovals({ thread }: { thread: Thread }) {
  const waiting = [...thread.toolkit.runs.value.values()].find(
    (run) => !run.message && run.status === "awaiting_approval",
  );
  return waiting ? (
    <div class="floating-approval" role="alert">
      <Approval key={waiting.id} run={waiting} />
    </div>
  ) : null;
}

export function LiveCall(props: {
  thread: Thread;
  message: string;
  position: number;
  call: ToolCall;
  result?: Message;
}) {
  const { thread, call, result } = props;
  const run = useComputed(() => thread.toolkit.of(props.message, props.position)).value;
  if (!run) return <ToolUse call={call} result={result} />;
  const mine = thread.mine.value;
  if (run.status === "awaiting_approval" && thread.writable.value) return <Approval run={run} />;
  const label = (
    <>
      <ToolLabel call={run} />
      {STATES[run.status] && <span class="tag warning">{STATES[run.status]}</span>}
      {run.status === "running" && <span class="working">Running…</span>}
      {run.decided_by && run.decided_by !== run.started_by && (
        <bdi class="aside clip">
          {run.status === "denied" ? "by" : "approved by"} {memberName(run.decided_by)}
          {run.duration_ms !== null && " ·"}
        </bdi>
      )}
      {run.duration_ms !== null && <span class="aside">{duration(run.duration_ms)}</span>}
    </>
  );
  const session = mine && run.session_id !== thread.conversation.value?.session_id && run.session_id;
  return (
    <div id={result && `m-${result.id}`} class="tool-use">
      <Fold label={label}>
        <h3>Arguments{run.server_name && <bdi> to {run.server_name}</bdi>}</h3>
        <LongText text={JSON.stringify(run.arguments, null, 2)} />
        <h3>Result</h3>
        {run.result ? <LongText text={result?.content ?? run.result.text} /> : <p>None so far.</p>}
        {run.result?.truncated && mine && (
          <button type="button" class="link" onClick={() => download(`tool-calls/${run.id}/result/`)}>
            Download the result
          </button>
        )}
      </Fold>
      {run.status === "unknown" && <Notice tone="warning">{run.result?.text}</Notice>}
      {run.result?.images.map(({ url }) => (
        <img
          key={url}
          class="picture"
          src={`${url}?tenant=${tab.tenant}`}
          alt={`From ${run.name}`}
          loading="lazy"
        />
      ))}
      {session && (
        <button
          type="button"
          class="chip outlined"
          onClick={() => thread.change({ session_id: session }).catch(toastError)}
        >
          <Link2 />
          Attach this session
        </button>
      )}
      {mine && run.app_uri && ["running", "completed"].includes(run.status) && (
        <InlineApp thread={thread} run={run} />
      )}
    </div>
  );
}
