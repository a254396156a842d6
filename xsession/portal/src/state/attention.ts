// Chats whose turn ended, or came to need approval, while the person was looking elsewhere.

import { effect, signal } from "@preact/signals";
import type { Conversation } from "../api/types";
import { isLive } from "../chat/turns";
import { toast } from "../ui/toasts";
import { path } from "./router";

export const unseen = signal(new Set<string>());

const visible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => (visible.value = !document.hidden));

const watched = (id: string) => visible.value && path.value === `/c/${id}/`;

effect(() => {
  const left = [...unseen.value].filter((id) => !watched(id));
  if (left.length < unseen.value.size) unseen.value = new Set(left);
});

export function noticeChange(before: Conversation | undefined, now: Conversation): void {
  const status = now.last_turn?.status;
  const waits = status === "awaiting_approval";
  if (!isLive(before?.last_turn) || status === before?.last_turn?.status || watched(now.id)) return;
  if (isLive(now.last_turn) && !waits) return;
  unseen.value = new Set([...unseen.value, now.id]);
  const news = waits ? "needs your approval" : status === "completed" ? "has its answer" : "has stopped";
  toast(`${now.title ? `“${now.title}”` : "A chat"} ${news}.`);
}
