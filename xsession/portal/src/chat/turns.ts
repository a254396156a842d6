import { api, asApiError } from "../api/client";
import type { Turn } from "../api/types";

export const isLive = (turn: Turn | null | undefined): boolean =>
  turn?.status === "queued" || turn?.status === "running" || turn?.status === "awaiting_approval";

let unanswered: { path: string; body: string; key: string } | undefined;

/** Sending the same text again after a lost answer reuses its key, so it never makes a second turn. */
export async function postTurn(path: string, fields: object = {}): Promise<Turn> {
  const body = JSON.stringify(fields);
  if (unanswered?.path !== path || unanswered.body !== body) {
    unanswered = { path, body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }
  try {
    const turn = await api.post<Turn>(path, fields, { "Idempotency-Key": unanswered.key });
    unanswered = undefined;
    return turn;
  } catch (error) {
    if (asApiError(error).refused) unanswered = undefined;
    throw error;
  }
}
