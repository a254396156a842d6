import { Users } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, Member } from "../api/types";
import { Listing } from "../state/listing";
import { me } from "../state/session";
import { CopyButton } from "../ui/copy";
import { openDialog } from "../ui/dialogs";
import { Switch } from "../ui/forms";
import { Loaded } from "../ui/states";

export const teammates = new Listing<Member>("members/");

export function nameOf(id: string): string {
  const member = teammates.rows.value?.find((each) => each.id === id);
  return member?.name || member?.email || "a teammate";
}

const known = new Map<string, Listing<{ id: string; member: string | null }>>();

function sharesOf({ id }: Conversation) {
  const url = `conversations/${id}/shares/`;
  const shares = known.get(id) ?? new Listing(url);
  known.set(id, shares);
  return { url, shares };
}

export function SharedChip({ conversation }: { conversation: Conversation }) {
  const { shares } = sharesOf(conversation);
  useEffect(() => void shares.load(), [shares]);
  if (!shares.rows.value?.length) return null;
  return (
    <button type="button" class="chip set" aria-label="Shared" onClick={() => askToShare(conversation)}>
      <Users />
      <span class="roomy">Shared</span>
    </button>
  );
}

function Sharing({ conversation }: { conversation: Conversation }) {
  const { url, shares } = sharesOf(conversation);
  const link = `${location.origin}/c/${conversation.id}/`;
  const row = (member: string | null, label: string, hint?: string) => {
    const share = shares.rows.value?.find((each) => each.member === member);
    const set = () =>
      (share ? api.delete(`${url}${share.id}/`) : api.post(url, { member })).then(shares.load);
    return <Switch key={member} label={label} hint={hint} on={!!share} set={set} />;
  };
  return (
    <div class="form">
      <p class="hint">They can read it, watch it live and fork it. They cannot write in it.</p>
      <Loaded from={shares}>
        {() => (
          <div class="picker">
            {row(null, `Everyone in ${me.value.tenant.name}`)}
            <Loaded from={teammates}>
              {(rows) =>
                rows
                  .filter(({ id }) => id !== me.value.id)
                  .map(({ id, name, email }) => row(id, name || email, name && email))
              }
            </Loaded>
          </div>
        )}
      </Loaded>
      <div class="secret">
        <code>{link}</code>
        <CopyButton label="Copy the link" text={() => link} />
      </div>
    </div>
  );
}

export const askToShare = (conversation: Conversation) =>
  openDialog("Share this chat", <Sharing conversation={conversation} />);
