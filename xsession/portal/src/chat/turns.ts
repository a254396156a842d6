import { api, asApiError } from "../api/client";
import type { Turn } from "../api/types";

let unanswered: { conversation: string; content: string; key: string } | undefined;

/** Sending the same text again after a lost answer reuses its key, so it never makes a second turn. */
export async function postTurn(conversation: string, content: string): Promise<Turn> {
  if (unanswered?.conversation !== conversation || unanswered.content !== content) {
    unanswered = { conversation, content, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }
  try {
    const headers = { "Idempotency-Key": unanswered.key };
    const turn = await api.post<Turn>(`conversations/${conversation}/turns/`, { content }, headers);
    unanswered = undefined;
    return turn;
  } catch (error) {
    if (asApiError(error).refused) unanswered = undefined;
    throw error;
  }
}
