import { Link2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, asApiError } from "../api/client";
import type { Conversation, Session } from "../api/types";
import { conversations } from "../state/conversations";
import { Pages } from "../state/pages";
import { useAction } from "../ui/action";
import { closeDialog, openDialog } from "../ui/dialogs";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { Notice } from "../ui/states";
import { sessionUrl } from "./session";

/** Only the first page is suggested: a service can share thousands. */
const sessions = new Pages<Session>("sessions/");

async function isKnown(id: string): Promise<boolean> {
  const error = await api.get(sessionUrl(id)).then(() => null, asApiError);
  if (error && error.status !== 404) throw error;
  return !error;
}

function AttachForm({ conversation }: { conversation: Conversation }) {
  const action = useAction();
  const [unknown, setUnknown] = useState("");
  useEffect(() => void sessions.load(), []);
  const attached = conversation.session_id;
  const set = async (session_id: string | null) => {
    conversations.put(await api.patch(`conversations/${conversation.id}/`, { session_id }));
    closeDialog();
  };
  const submit = async (data: FormData) => {
    const id = text(data, "session_id");
    if (id === unknown || (await isKnown(id))) await set(id);
    else setUnknown(id);
  };
  const start = async () => set((await api.post<Session>("sessions/", { label: conversation.title })).id);
  return (
    <Form action={action} submit={submit}>
      <p class="hint">
        A logical session is a unit of work that chats, agents and tool servers share. If you have shared the
        session, this chat is shared with it.
      </p>
      {attached && (
        <Notice>
          Attached to{" "}
          <a href={`/${sessionUrl(attached)}`} onClick={closeDialog}>
            {attached}
          </a>
        </Notice>
      )}
      <Field
        label="Session id"
        name="session_id"
        hint="One of yours, one shared with you, or one that another system issued."
        error={action.error}
      >
        {(control) => (
          <input
            {...control}
            required
            spellcheck={false}
            list="known-sessions"
            onInput={() => setUnknown("")}
          />
        )}
      </Field>
      <datalist id="known-sessions">
        {sessions.rows.value?.map(({ id, label }) => (
          <option key={id} value={id} label={label} />
        ))}
      </datalist>
      {unknown && (
        <Notice tone="warning">
          None of your sessions has this id. If another system issued it, register it. Otherwise check it for
          a typing error.
        </Notice>
      )}
      <FormError error={action.error} shown={["session_id"]} />
      <div class="actions">
        <button type="button" class="button" onClick={() => action.run(attached ? () => set(null) : start)}>
          {attached ? "Detach" : "Start a new session"}
        </button>
        <Submit action={action}>{unknown ? "Register and attach" : "Attach"}</Submit>
      </div>
    </Form>
  );
}

export const askForSession = (conversation: Conversation) =>
  openDialog("Logical session", <AttachForm conversation={conversation} />);

export function SessionChip({ conversation }: { conversation: Conversation }) {
  if (!conversation.session_id) return null;
  return (
    <button
      type="button"
      class="chip set session-chip"
      aria-label={`Session ${conversation.session_id}`}
      onClick={() => askForSession(conversation)}
    >
      <Link2 />
      <span class="clip roomy">{conversation.session_id}</span>
    </button>
  );
}
