// The dialog of one group: who is in it, and what it has been given.

import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Given, Group, Member } from "../api/types";
import { useFetched } from "../state/fetched";
import { Listing } from "../state/listing";
import { isAdmin } from "../state/session";
import { closeDialog, openDialog } from "../ui/dialogs";
import { plural } from "../ui/format";
import { Switch } from "../ui/forms";
import { MemberList } from "../ui/member-list";
import { SearchedList } from "../ui/searched-list";
import { Loaded, LoadFailure, Notice, Skeleton } from "../ui/states";

export const KEEPERS = { sso: "Single sign-on", scim: "SCIM" };
const NOUNS: Record<string, string> = { profile: "model", conversation: "chat", policy: "retention policy" };

/** Counts the changes to groups, so that their list is read again. */
export const version = signal(0);
export const changed = (): void => void version.value++;

export function GivenList({ group }: { group: Group }) {
  const { value, error, retry } = useFetched<Given>(`groups/${group.id}/given/`);
  if (error) return <LoadFailure error={error} retry={retry} />;
  if (!value) return <Skeleton />;
  if (!value.given.length) return <p class="hint">It has been given nothing.</p>;
  return (
    <div class="group-given">
      <h3>It has been given</h3>
      <ul>
        {value.given.map(({ kind, count, names }) => (
          <li key={kind}>
            {plural(count, NOUNS[kind] ?? kind.replaceAll("_", " ")).replace(/ys$/, "ies")}
            {names.map((name, at) => (
              <span key={at}>
                {at ? ", " : ": "}
                <bdi>{name}</bdi>
              </span>
            ))}
            {names.length > 0 && count > names.length && ", …"}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** A switch for each member and service of the team. */
function Choosing({ url }: { url: string }) {
  const [atFirst] = useState(() => new Listing<Member>(url));
  const [switched, setSwitched] = useState<Record<string, boolean>>({});
  const set = async (member: string, on: boolean) => {
    await (on ? api.post(url, { member }) : api.delete(`${url}${member}/`));
    setSwitched((before) => ({ ...before, [member]: on }));
    changed();
  };
  return (
    <Loaded from={atFirst}>
      {(inside) => (
        <MemberList services>
          {(rows) =>
            rows.map(({ id, name, email }) => (
              <Switch
                key={id}
                label={name || email}
                hint={name && (email || "A service")}
                on={switched[id] ?? inside.some((member) => member.id === id)}
                set={(on) => set(id, on)}
              />
            ))
          }
        </MemberList>
      )}
    </Loaded>
  );
}

const Inside = ({ url }: { url: string }) => (
  <SearchedList<Member>
    path={`${url}?`}
    label="Find a member"
    noMatch="No member of this group has that name or address."
    empty={<p class="hint">Nobody is in it.</p>}
  >
    {(rows) =>
      rows.map(({ id, name, email }) => (
        <p key={id} class="group-member">
          <bdi>{name || email}</bdi> {name && <span class="hint">{email || "A service"}</span>}
        </p>
      ))
    }
  </SearchedList>
);

function Details({ group, adding }: { group: Group; adding: boolean }) {
  const [choosing, setChoosing] = useState(adding);
  const url = `groups/${group.id}/members/`;
  return (
    <div class="form">
      {group.source !== "admin" && (
        <Notice>
          {KEEPERS[group.source]} keeps its members, so change them at the identity provider.
          {group.source === "sso" && (
            <>
              {" "}
              Those whose claim has <code>{group.external_id}</code> join when they sign in.
            </>
          )}
        </Notice>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="picker group-members" aria-label="Members" tabIndex={0}>
        {choosing ? <Choosing url={url} /> : <Inside url={url} />}
      </section>
      {isAdmin.value && <GivenList group={group} />}
      <div class="actions">
        {isAdmin.value && group.source === "admin" && (
          <button type="button" class="button" onClick={() => setChoosing(!choosing)}>
            {choosing ? "Show its members" : "Add or remove members"}
          </button>
        )}
        <button type="button" class="button primary" onClick={closeDialog}>
          Done
        </button>
      </div>
    </div>
  );
}

export const showGroup = (group: Group, { adding = false } = {}) =>
  openDialog(group.name, <Details group={group} adding={adding} />, { wide: true });
