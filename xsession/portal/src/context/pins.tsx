import { PinOff } from "lucide-preact";
import { api } from "../api/client";
import type { Context, Message } from "../api/types";
import { useFetched } from "../state/fetched";
import { plural } from "../ui/format";
import { toastError } from "../ui/toasts";
import { Section } from "./section";

export const setPinned = (id: string, pinned: boolean) =>
  api.patch(`messages/${id}/`, { pinned }).catch(toastError);

function Pin({ id, tokens, show }: { id: string; tokens: number; show(message: string): void }) {
  const message = useFetched<Message>(`messages/${id}/`).value;
  return (
    <li>
      <button type="button" class="pin" title="Go to this message" onClick={() => show(id)}>
        <span dir="auto">{message?.content.slice(0, 300) ?? "…"}</span>
        <small>{plural(tokens, "token")}</small>
      </button>
      <button
        type="button"
        class="icon-button"
        aria-label="Unpin"
        title="Unpin"
        onClick={() => setPinned(id, false)}
      >
        <PinOff />
      </button>
    </li>
  );
}

export function Pins({ overview, show }: { overview: Context; show(message: string): void }) {
  return (
    <Section title="Pinned" size={overview.pins.length}>
      <ul class="kept">
        {overview.pins.map((pin) => (
          <Pin key={pin.id} {...pin} show={show} />
        ))}
      </ul>
      {!overview.pins.length && <p class="hint">A pinned message always reaches the model word for word.</p>}
    </Section>
  );
}
