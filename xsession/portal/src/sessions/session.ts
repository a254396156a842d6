import type { Session } from "../api/types";
import { Listing } from "../state/listing";

export const sessions = new Listing<Session>("sessions/");

export const sessionUrl = (id: string) => `sessions/${encodeURIComponent(id)}/`;
