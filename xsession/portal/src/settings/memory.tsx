import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, MemorySettings, MemoryStatus } from "../api/types";
import {
  changeMemorySettings,
  loadMemorySettings,
  MEMORY_MODES,
  memorySettings,
} from "../state/memory-choice";
import { embeddingProfiles } from "../state/profiles";
import { may } from "../state/session";
import { plural } from "../ui/format";
import { Field } from "../ui/forms";
import { Notice, Skeleton } from "../ui/states";
import { toast, toastError } from "../ui/toasts";
import { Heading } from "./layout";

const POLL_MS = 3000;

const change = (changes: Partial<MemorySettings>) =>
  changeMemorySettings(changes).then(() => toast("Saved."), toastError);

function Progress({ chosen }: { chosen: MemorySettings }) {
  const [status, setStatus] = useState<MemoryStatus>();
  useEffect(() => {
    const read = () => api.get<MemoryStatus>("memory/status/").then(setStatus, () => {});
    const timer = setInterval(read, POLL_MS);
    void read();
    return () => clearInterval(timer);
  }, [chosen]);
  if (!status) return null;
  const retry = (
    <button
      type="button"
      class="button small"
      onClick={() => change({ embedding_profile: chosen.embedding_profile })}
    >
      Choose it again
    </button>
  );
  return (
    <>
      {status.embedding_error && (
        <Notice action={retry}>
          No vectors are being made, so recall may go by words alone. {status.embedding_error}
        </Notice>
      )}
      <p class="hint" role="status">
        {status.pending
          ? `Still to be indexed: ${plural(status.pending, "item")}.`
          : "Everything is indexed."}
        {status.archives > 0 && ` The index holds ${plural(status.archives, "archive")}.`}
      </p>
    </>
  );
}

function Choices({ chosen }: { chosen: MemorySettings }) {
  useEffect(() => void embeddingProfiles.load(), []);
  const models = embeddingProfiles.rows.value ?? [];
  const disabled = !may("conversations:write");
  return (
    <div class="card padded memory-settings">
      <fieldset class="memory-choices" disabled={disabled}>
        <legend>New chats recall from</legend>
        {Object.entries(MEMORY_MODES).map(([mode, { label, detail }]) => (
          <label key={mode} class="check">
            <input
              type="radio"
              name="memory"
              defaultChecked={mode === chosen.memory}
              onChange={() => change({ memory: mode as Conversation["memory"] })}
            />
            <span>
              {label}
              <small>{detail}</small>
            </span>
          </label>
        ))}
      </fieldset>
      <Field
        label="Embedding model"
        name="embedding_profile"
        hint={
          <>
            Finds by meaning as well as by words. All of your chats that are not left out are sent to it, and
            that counts as your usage. Add one under <a href="/settings/models/">Models</a>.
          </>
        }
      >
        {(control) => (
          <select
            {...control}
            disabled={disabled}
            value={chosen.embedding_profile ?? ""}
            onChange={(event) => change({ embedding_profile: event.currentTarget.value || null })}
          >
            <option value="">None: words only</option>
            {models.map(({ id, name, base_url }) => (
              <option key={id} value={id}>
                {name} ({new URL(base_url).host})
              </option>
            ))}
          </select>
        )}
      </Field>
      <Progress chosen={chosen} />
    </div>
  );
}

export function MemoryPage() {
  useEffect(() => void loadMemorySettings().catch(toastError), []);
  return (
    <>
      <Heading title="Memory">
        Each turn searches what you said before, and gives the model the best passages word for word.
      </Heading>
      {memorySettings.value ? <Choices chosen={memorySettings.value} /> : <Skeleton />}
    </>
  );
}
