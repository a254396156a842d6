import { UserRoundPen } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { profileById } from "../state/profiles";
import { BLOCKED } from "./blocked-model";
import { Composer, focusComposer } from "./composer";
import { ModelSwitcher } from "./options";
import type { Thread } from "./thread";

/** The composer of an open chat. Where several people write, each can also answer in the model's place. */
export function ChatComposer({ thread, ownersTools }: { thread: Thread; ownersTools: ComponentChildren }) {
  const [myself, setMyself] = useState(false);
  const [profile, setProfile] = useState<string>();
  const mine = thread.mine.value;
  const usable = [profile, thread.conversation.value?.profile, thread.turn.value?.profile].find(profileById);
  const toggle = () => {
    setMyself(!myself);
    focusComposer();
  };
  const model = {
    chosen: mine ? thread.conversation.value?.profile : usable,
    choose: mine ? (profile: string) => thread.change({ profile }) : setProfile,
    told: thread.turn.value?.error?.code === BLOCKED,
  };
  const tools = (
    <>
      {!myself && (mine ? ownersTools : <ModelSwitcher chosen={usable} choose={setProfile} />)}
      {(!mine || thread.severalAuthors.value) && (
        <button
          type="button"
          class={myself ? "chip set" : "chip"}
          aria-label="Answer myself"
          aria-pressed={myself}
          title="Answer in your own words. No model is asked."
          onClick={toggle}
        >
          <UserRoundPen />
          <span class={mine && !myself ? "visually-hidden" : undefined}>Answer myself</span>
        </button>
      )}
    </>
  );
  return (
    <Composer
      draft={thread.id}
      send={
        myself
          ? thread.answer
          : (content, files, now) => thread.send(content, files, mine ? undefined : (now ?? profile))
      }
      model={myself ? undefined : model}
      stop={thread.live.value ? thread.stop : undefined}
      placeholder={myself ? "Write your answer…" : undefined}
      tools={tools}
    />
  );
}
