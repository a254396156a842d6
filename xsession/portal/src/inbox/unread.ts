// How much of the inbox is unread, kept live by its socket.

import { signal } from "@preact/signals";
import { tab } from "../api/boot";

export const unread = signal(0);
/** Goes up with each frame, so that an open inbox reads its rows again. */
export const changes = signal(0);

let socket: WebSocket | undefined;
let timer: number | undefined;
let failures = 0;

export function followInbox(): void {
  clearTimeout(timer);
  if (socket) socket.onmessage = socket.onclose = null;
  socket?.close();
  const origin = location.origin.replace(/^http/, "ws");
  socket = new WebSocket(`${origin}/ws/v1/notifications/?tenant=${tab.tenant}`);
  socket.onmessage = (event) => {
    failures = 0;
    unread.value = JSON.parse(event.data).unread;
    changes.value++;
  };
  socket.onclose = ({ code }) => {
    // These two say that the sign-in has ended. The page's next request leads to the form.
    if (code === 4401 || code === 4403) return;
    timer = setTimeout(followInbox, Math.min(30_000, 500 * 2 ** failures++) * (0.75 + Math.random() / 2));
  };
  // After a change of network the old socket can look open for minutes while it carries nothing.
  addEventListener("online", followInbox);
}
