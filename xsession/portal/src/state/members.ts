// Members by id, read when a page first shows them. A team may have thousands, so no page reads them all.

import type { Member } from "../api/types";
import { ById } from "./by-id";
import { me } from "./session";

/** A member, a service or a former member; undefined until it is read. */
export const memberById = new ById<Member>("members/").get;

export function memberName(id: string): string {
  const member = id === me.value.id ? me.value : memberById(id);
  return member?.name || member?.email || "a teammate";
}
