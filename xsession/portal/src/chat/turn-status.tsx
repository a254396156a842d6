import { useEffect } from "preact/hooks";
import type { Profile, Turn } from "../api/types";
import { profileById, profiles } from "../state/profiles";
import { useAction } from "../ui/action";
import { FormError } from "../ui/forms";
import { Notice } from "../ui/states";
import { BLOCKED, BlockedModel } from "./blocked-model";
import { focusComposer } from "./composer";
import type { Thread } from "./thread";

type Ending = { tone: "info" | "warning" | "error"; text: string; verb?: string };

function ending(turn: Turn, several: boolean): Ending | undefined {
  if (turn.previous_head) {
    const cause = turn.status === "failed" ? ` ${turn.error?.message ?? ""}` : "";
    const text = `No new answer was written, so the chat is as it was.${cause}`;
    return { tone: cause ? "error" : "info", text, verb: "Retry" };
  }
  if (turn.status === "failed") {
    return { tone: "error", text: turn.error?.message ?? "The model did not answer.", verb: "Retry" };
  }
  if (turn.status === "interrupted") {
    const text = "The server stopped while this answer was being written. The text so far is kept.";
    return { tone: "warning", text, verb: "Continue" };
  }
  if (turn.status === "stopped") {
    return {
      tone: "info",
      text: several ? "This answer was stopped." : "You stopped this answer.",
      verb: "Continue",
    };
  }
  if (turn.finish_reason === "length") {
    return { tone: "info", text: "The answer reached the model’s output limit.", verb: "Continue" };
  }
  if (turn.finish_reason === "step_limit" || turn.finish_reason === "tool_call_limit") {
    return { tone: "info", text: "The work is not finished.", verb: "Continue" };
  }
  if (turn.finish_reason === "content_filter") {
    return { tone: "warning", text: "The provider’s content filter ended this answer." };
  }
  return undefined;
}

/** Under the last message: that an answer is on its way, or how the last one ended and what to do next. */
export function TurnStatus({ thread }: { thread: Thread }) {
  const action = useAction();
  const turn = thread.turn.value;
  const refused = turn?.error?.code === BLOCKED || action.error?.code === BLOCKED;
  useEffect(() => void (refused && profiles.load()), [refused, turn?.id]);
  if (!turn) return null;
  if (thread.live.value) {
    const calling = [...thread.toolkit.runs.value.values()].some((run) => run.message && !run.ended_at);
    if (thread.streaming.value || calling) return null;
    return (
      <p class="waiting" role="status">
        <span class="working">
          {turn.status === "queued"
            ? "Waiting to start…"
            : thread.memory.summarising && thread.memory.overview.value?.level === "red"
              ? "Summarising older turns to make room…"
              : "Waiting for the model…"}
        </span>
      </p>
    );
  }
  const last = thread.entries.value.at(-1)?.value;
  if (last?.author_name && !last.turn) return null; // A person has answered since.
  const otherVersion = turn.previous_head
    ? turn.previous_head !== last?.id
    : last?.role === "assistant" && last.turn !== turn.id && !last.partial && !thread.witnessed;
  const ended =
    otherVersion || !(turn.previous_head ? thread.mine : thread.writable).value
      ? undefined
      : ending(turn, thread.severalAuthors.value || !thread.mine.value);
  if (!ended) {
    return (
      <p class="visually-hidden" role="status">
        The answer is complete.
      </p>
    );
  }
  const model = profileById(turn.profile);
  if (refused && model?.blocked) {
    const goOnWith = async ({ id }: Profile) => {
      if (thread.mine.value && profileById(thread.conversation.value?.profile)?.blocked) {
        await thread.change({ profile: id });
      }
      await thread.resume(id);
    };
    return (
      <div class="turn-status">
        <BlockedModel
          verb="Continue with"
          busy={action.busy}
          choose={(profile) => action.run(() => goOnWith(profile)).then(focusComposer)}
        >
          <bdi>{model.name}</bdi> is blocked. {model.blocked}
        </BlockedModel>
        <FormError error={action.error?.code === BLOCKED ? null : action.error} />
      </div>
    );
  }
  const resume = () => action.run(thread.resume).then(focusComposer);
  const button = ended.verb && (
    <button type="button" class="button small" aria-busy={action.busy} onClick={resume}>
      {ended.verb}
    </button>
  );
  return (
    <div class="turn-status">
      <Notice tone={ended.tone} action={button}>
        {ended.text}
      </Notice>
      <FormError error={action.error} />
    </div>
  );
}
