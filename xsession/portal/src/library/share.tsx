import { Users } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, Share } from "../api/types";
import { Listing } from "../state/listing";
import { memberById, memberName } from "../state/members";
import { me } from "../state/session";
import { CopyButton } from "../ui/copy";
import { openDialog } from "../ui/dialogs";
import { Switch } from "../ui/forms";
import { MemberList } from "../ui/member-list";
import { Loaded } from "../ui/states";

const known = new Map<string, Listing<Share>>();

/** The shares of the chat or session at this address. */
export function sharesOf(address: string) {
  const url = `${address}shares/`;
  const shares = known.get(url) ?? new Listing<Share>(url);
  known.set(url, shares);
  return { url, shares };
}

const addressOf = ({ id }: Conversation) => `conversations/${id}/`;

export function SharedChip({ conversation }: { conversation: Conversation }) {
  const { shares } = sharesOf(addressOf(conversation));
  useEffect(() => void shares.load(), [shares]);
  if (!shares.rows.value?.length) return null;
  return (
    <button type="button" class="chip set" aria-label="Shared" onClick={() => askToShare(conversation)}>
      <Users />
      <span class="roomy">Shared</span>
    </button>
  );
}

/** A switch for the tenant and for each teammate. With `writable`, a second one lets them write too. */
export function Grantees({ address, writable }: { address: string; writable?: boolean }) {
  const { url, shares } = sharesOf(address);
  // Those who have it come first, since the list of members is paged. A row never moves as it is switched.
  const [first] = useState(new Set<string>());
  const [switched] = useState(new Set<string | null>());
  for (const { member } of shares.rows.value ?? []) if (member && !switched.has(member)) first.add(member);
  const row = (member: string | null, label: string, hint?: string) => {
    const share = shares.rows.value?.find((each) => each.member === member);
    const set = () => {
      switched.add(member);
      return (share ? api.delete(`${url}${share.id}/`) : api.post(url, { member })).then(shares.load);
    };
    const setChats = (conversations: boolean) =>
      api.post(url, { member, access: share?.access, conversations }).then(shares.load);
    const setWrite = (on: boolean) =>
      api.post(url, { member, access: on ? "write" : "read" }).then(shares.load);
    return (
      <div key={member} class="grantee">
        <Switch label={label} hint={hint} on={!!share} set={set} />
        {share && "conversations" in share && (
          <Switch label="Chats" on={!!share.conversations} set={setChats} />
        )}
        {writable && share && <Switch label="Can write" on={share.access === "write"} set={setWrite} />}
      </div>
    );
  };
  return (
    <Loaded from={shares}>
      {() => (
        <div class="picker">
          {row(null, `Everyone in ${me.value.tenant.name}`)}
          {[...first].map((id) => row(id, memberName(id), memberById(id)?.name && memberById(id)?.email))}
          <MemberList>
            {(rows) =>
              rows
                .filter(({ id }) => id !== me.value.id && !first.has(id))
                .map(({ id, name, email }) => row(id, name || email, name && email))
            }
          </MemberList>
        </div>
      )}
    </Loaded>
  );
}

function Sharing({ conversation }: { conversation: Conversation }) {
  const link = `${location.origin}/c/${conversation.id}/`;
  return (
    <div class="form">
      <p class="hint">
        They can read it, watch it live and fork it. Those who can write can also answer, approve your tool
        calls, and ask the model. Their turns use their own quota, and none of your private keys or memory.
        {conversation.session_id && " If you have shared its session, those people have it too."}
      </p>
      <Grantees address={addressOf(conversation)} writable />
      <div class="secret">
        <code>{link}</code>
        <CopyButton label="Copy the link" text={() => link} />
      </div>
    </div>
  );
}

export const askToShare = (conversation: Conversation) =>
  openDialog("Share this chat", <Sharing conversation={conversation} />);
