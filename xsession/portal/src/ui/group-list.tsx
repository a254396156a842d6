import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Group } from "../api/types";
import { useFetched } from "../state/fetched";
import { groupName, groupSize, groups } from "../state/groups";
import { Fieldset } from "./forms";
import { SearchedList } from "./searched-list";

/** The team's groups, a page at a time, under a field that searches them. With none, it shows `empty`. */
export function GroupList(props: {
  /** By default few, for a dialog. */
  pageSize?: number;
  empty?: ComponentChildren;
  version?: unknown;
  children(rows: Group[], reload: () => Promise<void>): ComponentChildren;
}) {
  return (
    <SearchedList<Group>
      path={`groups/?page_size=${props.pageSize ?? 10}&`}
      label="Find a group"
      noMatch="No group has that name."
      {...props}
    />
  );
}

/** In a form: a box for each group, if the team has any. `chosenGroups` reads them. */
export function GroupsField({ chosen = [], hint }: { chosen?: string[]; hint?: string }) {
  const [ticked, setTicked] = useState(chosen);
  // Those that have it come first, since the list is paged.
  const [first] = useState(chosen);
  const any = useFetched<{ results: Group[] }>("groups/?page_size=1").value?.results.length;
  if (!any && !first.length) return null;
  const box = (id: string, name: string, group?: Group) => (
    <label key={id} class="check">
      <input
        type="checkbox"
        checked={ticked.includes(id)}
        onChange={() =>
          setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id])
        }
      />
      <span>
        <bdi>{name}</bdi>
        {group && <small>{groupSize(group)}</small>}
      </span>
    </label>
  );
  return (
    <Fieldset legend="Give to groups" name="groups" hint={hint}>
      {/* A search hides boxes that are ticked, so the form reads these. */}
      {ticked.map((id) => (
        <input key={id} type="hidden" name="groups" value={id} />
      ))}
      <div class="picker">
        {first.map((id) => box(id, groupName(id), groups.get(id)))}
        <GroupList>
          {(rows) => rows.filter(({ id }) => !first.includes(id)).map((row) => box(row.id, row.name, row))}
        </GroupList>
      </div>
    </Fieldset>
  );
}

/** The tag of a model, tool server or prompt that others have. */
export function SharedTag({ row }: { row: { shared: boolean; groups: string[]; given_out?: boolean } }) {
  const [first, ...more] = row.groups;
  if (row.shared) return <span class="tag">Shared</span>;
  if (!first) return row.given_out ? <span class="tag">Admins only</span> : null;
  return <bdi class="tag group-tag">{more.length ? `${row.groups.length} groups` : groupName(first)}</bdi>;
}

export const chosenGroups = (data: FormData): string[] => data.getAll("groups").map(String);
