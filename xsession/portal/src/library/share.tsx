import { Users } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, Group, Share } from "../api/types";
import { groupName, groupSize, groups } from "../state/groups";
import { Listing } from "../state/listing";
import { memberById, memberName } from "../state/members";
import { me } from "../state/session";
import { CopyButton } from "../ui/copy";
import { openDialog } from "../ui/dialogs";
import { Switch } from "../ui/forms";
import { GroupList } from "../ui/group-list";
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

type Grantee = Partial<Pick<Share, "member" | "group">>;

/** The id of a member or a group, or null for the whole tenant. */
const idOf = ({ member, group }: Grantee) => member ?? group ?? null;

/** A switch for the tenant, each group and each teammate. With `writable`, a second one lets them write too. */
export function Grantees({ address, writable }: { address: string; writable?: boolean }) {
  const { url, shares } = sharesOf(address);
  // Those who have it come first, since the lists are paged. A row never moves as it is switched.
  const [first] = useState(new Map<string, Share>());
  const [switched] = useState(new Set<string | null>());
  for (const share of shares.rows.value ?? []) {
    const id = idOf(share);
    if (id && !switched.has(id)) first.set(id, share);
  }
  const row = (to: Grantee, label: string, hint?: string) => {
    const share = shares.rows.value?.find((each) => idOf(each) === idOf(to));
    const set = () => {
      switched.add(idOf(to));
      return (share ? api.delete(`${url}${share.id}/`) : api.post(url, to)).then(shares.load);
    };
    const setChats = (conversations: boolean) =>
      api.post(url, { ...to, access: share?.access, conversations }).then(shares.load);
    const setWrite = (on: boolean) =>
      api.post(url, { ...to, access: on ? "write" : "read" }).then(shares.load);
    return (
      <div key={idOf(to)} class="grantee">
        <Switch label={label} hint={hint} on={!!share} set={set} />
        {share && "conversations" in share && (
          <Switch label="Chats" on={!!share.conversations} set={setChats} />
        )}
        {writable && share && <Switch label="Can write" on={share.access === "write"} set={setWrite} />}
      </div>
    );
  };
  const groupRow = (id: string, group?: Group) =>
    row({ group: id }, group?.name ?? groupName(id), group && `Group of ${groupSize(group)}`);
  return (
    <Loaded from={shares}>
      {() => (
        <div class="picker">
          {row({ member: null }, `Everyone in ${me.value.tenant.name}`)}
          {[...first].map(([id, { group }]) =>
            group
              ? groupRow(id, groups.get(id))
              : row({ member: id }, memberName(id), memberById(id)?.name && memberById(id)?.email),
          )}
          <GroupList>
            {(rows) => rows.filter(({ id }) => !first.has(id)).map((group) => groupRow(group.id, group))}
          </GroupList>
          <MemberList>
            {(rows) =>
              rows
                .filter(({ id }) => id !== me.value.id && !first.has(id))
                .map(({ id, name, email }) => row({ member: id }, name || email, name && email))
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
