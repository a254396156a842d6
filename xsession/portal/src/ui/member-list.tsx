import type { ComponentChildren } from "preact";
import type { Member } from "../api/types";
import { SearchedList } from "./searched-list";

/** The team's members, a page at a time, under a field that searches them. `reload` reads them again. */
export function MemberList(props: {
  /** Lists the services too. */
  services?: boolean;
  children(rows: Member[], reload: () => Promise<void>): ComponentChildren;
}) {
  return (
    <SearchedList<Member>
      path={`members/?services=${!!props.services}&`}
      label="Find a member"
      noMatch="No member has that name or address."
    >
      {props.children}
    </SearchedList>
  );
}
