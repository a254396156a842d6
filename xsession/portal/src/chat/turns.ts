import { api, asApiError } from "../api/client";
import type { Turn } from "../api/types";

let unanswered: { path: string; content?: string; key: string } | undefined;

/** Sending the same text again after a lost answer reuses its key, so it never makes a second turn. */
export async function postTurn(path: string, content?: string): Promise<Turn> {
  if (unanswered?.path !== path || unanswered.content !== content) {
    unanswered = { path, content, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }
  try {
    const turn = await api.post<Turn>(path, { content }, { "Idempotency-Key": unanswered.key });
    unanswered = undefined;
    return turn;
  } catch (error) {
    if (asApiError(error).refused) unanswered = undefined;
    throw error;
  }
}
