import { signal } from "@preact/signals";
import { tab } from "../api/boot";
import type { Conversation, Message, ToolRun, Turn } from "../api/types";

export interface Delta {
  type: "delta";
  turn: string;
  message: string;
  field: "content" | "reasoning";
  offset: number;
  text: string;
}

export type Frame =
  | Delta
  | { type: "ready" | "reset"; seq: number }
  | { type: "error"; code: string; message: string }
  | { type: "message.created" | "message.updated"; seq: number; data: Message }
  | {
      type: "turn.started" | "turn.resumed" | "turn.awaiting_approval" | "turn.ended";
      seq: number;
      data: Turn;
    }
  | { type: `tool_call.${"created" | "decided" | "started" | "ended"}`; seq: number; data: ToolRun }
  | { type: "conversation.updated" | "conversation.head_moved"; seq: number; data: Conversation };

interface Listener {
  frame(frame: Frame): void;
  /** Asked before each new attempt: a refused handshake does not say why, and REST does. */
  stillThere(): Promise<boolean>;
}

/** A conversation's socket, which reconnects and resumes after the last event it saw. */
export class EventSocket {
  readonly reconnecting = signal(false);
  private socket: WebSocket | undefined;
  private timer: number | undefined;
  private failures = 0;
  private after = 0;
  private wanted = false;

  constructor(
    private readonly conversation: string,
    private readonly listener: Listener,
  ) {}

  open(after: number): void {
    this.close();
    this.wanted = true;
    this.after = after;
    addEventListener("online", this.restart);
    addEventListener("offline", this.restart);
    const origin = location.origin.replace(/^http/, "ws");
    const socket = new WebSocket(
      `${origin}/ws/v1/conversations/${this.conversation}/?after=${after}&tenant=${tab.tenant}`,
    );
    socket.onmessage = (event) => this.receive(JSON.parse(event.data));
    socket.onclose = this.retry;
    this.socket = socket;
  }

  close(): void {
    this.wanted = false;
    clearTimeout(this.timer);
    removeEventListener("online", this.restart);
    removeEventListener("offline", this.restart);
    if (!this.socket) return;
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private receive(frame: Frame): void {
    if ("seq" in frame) this.after = frame.seq;
    if (frame.type === "ready") {
      this.failures = 0;
      this.reconnecting.value = false;
    }
    this.listener.frame(frame);
  }

  // After a change of network the old socket can look open for minutes while it carries nothing.
  private readonly restart = () => this.open(this.after);

  private readonly retry = (): void => {
    this.reconnecting.value = true;
    const closed = this.socket;
    const delay = Math.min(5000, 250 * 2 ** this.failures++) * (0.75 + Math.random() / 2);
    this.timer = setTimeout(async () => {
      if ((await this.listener.stillThere()) && this.wanted && this.socket === closed) this.restart();
    }, delay);
  };
}
