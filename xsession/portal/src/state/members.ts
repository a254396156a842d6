// Members by id, read when a page first shows them. A team may have thousands, so no page reads them all.

import { signal } from "@preact/signals";
import { api, type Page } from "../api/client";
import type { Member } from "../api/types";
import { me } from "./session";

const MOST_AT_ONCE = 100;

const known = signal<Record<string, Member>>({});
const asked = new Set<string>();
const waiting: string[] = [];

async function readWaiting(): Promise<void> {
  const ids = waiting.splice(0, MOST_AT_ONCE);
  if (waiting.length) void readWaiting();
  const query = new URLSearchParams(ids.map((id) => ["id", id]));
  try {
    const { results } = await api.get<Page<Member>>(`members/?page_size=${MOST_AT_ONCE}&${query}`);
    known.value = { ...known.value, ...Object.fromEntries(results.map((member) => [member.id, member])) };
  } catch {
    for (const id of ids) asked.delete(id);
  }
}

/** A member, a service or a former member; undefined until it is read. One drawing makes one request. */
export function memberById(id: string): Member | undefined {
  if (!asked.has(id)) {
    asked.add(id);
    if (waiting.push(id) === 1) setTimeout(readWaiting);
  }
  return known.value[id];
}

export function memberName(id: string): string {
  const member = id === me.value.id ? me.value : memberById(id);
  return member?.name || member?.email || "a teammate";
}
