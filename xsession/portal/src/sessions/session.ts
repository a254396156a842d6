import { Listing } from "../state/listing";

export interface Session {
  id: string;
  label: string;
  objective: string;
  status: string;
  progress: unknown;
  creator: string;
  writable: boolean;
  deletable: boolean;
  updated_at: string;
}

export const sessions = new Listing<Session>("sessions/");

export const sessionUrl = (id: string) => `sessions/${encodeURIComponent(id)}/`;
