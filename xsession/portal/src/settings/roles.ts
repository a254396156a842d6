import type { Member } from "../api/types";
import { me } from "../state/session";

export const ROLES: Record<Member["role"], string> = {
  member: "Chats, with their own and shared models",
  auditor: "Reads the audit log, and changes nothing",
  admin: "Chats, and manages people and shared models",
  owner: "Everything, including other owners",
};

/** Only an owner can make an owner. */
export const grantableRoles = (): Member["role"][] =>
  (Object.keys(ROLES) as Member["role"][]).filter((role) => role !== "owner" || me.value.role === "owner");
