import type { Profile } from "../api/types";
import { Listing } from "./listing";
import { remembered } from "./session";

/** The models that a chat can use. */
export const profiles = new Listing<Profile>("profiles/?kind=chat");
export const embeddingProfiles = new Listing<Profile>("profiles/?kind=embedding");

export const profileById = (id: string | null | undefined): Profile | undefined =>
  profiles.rows.value?.find((profile) => profile.id === id);

export const byName = (rows: Profile[]): Profile[] => rows.toSorted((a, b) => a.name.localeCompare(b.name));

/** The model that a new chat starts with: the last one chosen here, then the team's default. Allowed ones first. */
export function preferredProfile(): Profile | undefined {
  const rows = profiles.rows.value ?? [];
  const last = profileById(remembered.get("profile"));
  const ranked = [last, rows.find((profile) => profile.is_default), ...rows.toReversed()].filter(Boolean);
  return ranked.find((profile) => !profile?.blocked) ?? ranked[0];
}
