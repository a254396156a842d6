import type { Group } from "../api/types";
import { plural } from "../ui/format";
import { ById } from "./by-id";

export const groups = new ById<Group>("groups/");

export const groupName = (id: string): string => groups.get(id)?.name ?? "A group";

export const groupSize = ({ member_count }: Group): string => plural(member_count, "member");
