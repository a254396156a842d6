import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Member } from "../api/types";
import { Pages } from "../state/pages";
import { Paged } from "./states";

const PAUSE = 200;
/** A team of no more than this needs no search field. */
const FEW = 8;

/** The team's members, a page at a time, under a field that searches them. `reload` reads them again. */
export function MemberList(props: {
  /** Lists the services too. */
  services?: boolean;
  children(rows: Member[], reload: () => Promise<void>): ComponentChildren;
}) {
  const [typed, setTyped] = useState<string>();
  const [words, setWords] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setWords(typed?.trim() ?? ""), PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);
  const members = useMemo(
    () => new Pages<Member>(`members/?services=${!!props.services}&q=${encodeURIComponent(words)}`),
    [words],
  );
  return (
    <>
      {(typed !== undefined || (members.rows.value?.length ?? 0) > FEW) && (
        <div class="field member-search">
          <input
            type="search"
            dir="auto"
            aria-label="Find a member"
            placeholder="Find a member"
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
        </div>
      )}
      <Paged from={members} onRequest>
        {(rows) =>
          rows.length ? (
            props.children(rows, members.load)
          ) : (
            <p class="hint" role="status">
              No member has that name or address.
            </p>
          )
        }
      </Paged>
    </>
  );
}
