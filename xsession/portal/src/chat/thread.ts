import { batch, computed, type Signal, signal } from "@preact/signals";
import { type ApiError, api, asApiError } from "../api/client";
import { type Conversation, isLive, type Message, type Page, type Turn } from "../api/types";
import { conversations } from "../state/conversations";
import { profileById } from "../state/profiles";
import { toastError } from "../ui/toasts";
import { type Delta, EventSocket, type Frame } from "./socket";
import { postTurn } from "./turns";

/** Each message is a signal of its own, so that a delta redraws one message and not the list. */
export type Entry = Signal<Message>;

/** One open conversation: what REST gave, kept current by the socket. */
export class Thread {
  readonly conversation = signal<Conversation | null>(null);
  readonly entries = signal<Entry[]>([]);
  readonly older = signal<string | null>(null);
  readonly turn = signal<Turn | null>(null);
  readonly live = computed(() => isLive(this.turn.value));
  /** The message that deltas are arriving for. */
  readonly streaming = signal<string | null>(null);
  /** How many turns this tab has asked for: each brings the reader back to the end. */
  readonly asked = signal(0);
  readonly error = signal<ApiError | null>(null);
  readonly socket: EventSocket;
  readonly url: string;
  private loads = 0;

  constructor(readonly id: string) {
    this.url = `conversations/${id}/`;
    this.socket = new EventSocket(id, {
      frame: (frame) => batch(() => this.apply(frame)),
      stillThere: () => this.stillThere(),
    });
  }

  /** Events are replayed from before the messages were read, so none is missed and a repeat is harmless. */
  readonly load = async (): Promise<void> => {
    const load = ++this.loads;
    this.socket.close();
    this.error.value = null;
    try {
      const conversation = await api.get<Conversation>(this.url);
      const page = await api.get<Page<Message>>(`${this.url}messages/?page_size=40`);
      if (load !== this.loads) return;
      batch(() => {
        this.conversation.value = conversation;
        this.turn.value = conversation.last_turn;
        this.entries.value = page.results.reverse().map((message) => signal(message));
        this.older.value = page.next;
        this.streaming.value = null;
      });
      this.socket.open(conversation.event_seq);
    } catch (error) {
      if (load === this.loads) this.error.value = asApiError(error);
    }
  };

  close(): void {
    this.loads++;
    this.socket.close();
  }

  readonly loadOlder = async (): Promise<void> => {
    const url = this.older.value;
    if (!url) return;
    const page = await api.get<Page<Message>>(url);
    if (url !== this.older.value) return;
    batch(() => {
      this.entries.value = [
        ...page.results.reverse().map((message) => signal(message)),
        ...this.entries.value,
      ];
      this.older.value = page.next;
    });
  };

  readonly send = async (content: string): Promise<void> => this.expect(await postTurn(this.id, content));

  readonly resume = async (): Promise<void> => this.expect(await api.post<Turn>(`${this.url}continue/`));

  readonly stop = (): void => {
    if (this.live.value) api.post(`turns/${this.turn.value?.id}/stop/`).catch(toastError);
  };

  async change(fields: Partial<Conversation>): Promise<void> {
    this.setConversation(await api.patch<Conversation>(this.url, fields));
  }

  /** The socket may already have told of this turn, even of its end. */
  private expect(turn: Turn): void {
    if (this.turn.value?.id !== turn.id) this.setTurn(turn);
    this.asked.value++;
  }

  private setTurn(turn: Turn): void {
    this.turn.value = turn;
    this.streaming.value = null;
    const conversation = this.conversation.value;
    if (conversation) this.setConversation({ ...conversation, updated_at: new Date().toISOString() });
  }

  private setConversation(conversation: Conversation): void {
    this.conversation.value = { ...conversation, last_turn: this.turn.value };
    conversations.put(this.conversation.value);
  }

  private apply(frame: Frame): void {
    switch (frame.type) {
      case "delta":
        this.extend(frame);
        break;
      case "message.created":
        this.put(frame.data);
        break;
      case "turn.started":
      case "turn.ended":
        this.setTurn(frame.data);
        break;
      case "conversation.updated":
        this.setConversation(frame.data);
        break;
      case "reset":
        void this.load();
        break;
    }
  }

  private find(id: string): Entry | undefined {
    return this.entries.value.findLast((entry) => entry.peek().id === id);
  }

  private put(message: Message): void {
    if (this.streaming.value === message.id) this.streaming.value = null;
    const known = this.find(message.id);
    if (known) known.value = message;
    else this.entries.value = [...this.entries.value, signal(message)];
  }

  /** Each socket starts a message again at offset 0, and goes on from there without a gap. */
  private extend({ message: id, turn, field, offset, text }: Delta): void {
    const message = this.find(id)?.value ?? this.begun(id, turn);
    this.put({ ...message, [field]: offset ? (message[field] ?? "") + text : text });
    this.streaming.value = id;
  }

  private begun(id: string, turn: string): Message {
    const last = this.entries.value.at(-1)?.value;
    return {
      id,
      turn,
      seq: (last?.seq ?? 0) + 1,
      parent: last?.id ?? null,
      role: "assistant",
      content: "",
      reasoning: "",
      model: profileById(this.conversation.value?.profile)?.model ?? null,
      partial: true,
      created_at: new Date().toISOString(),
    };
  }

  private async stillThere(): Promise<boolean> {
    const error = await api.get(this.url).then(() => null, asApiError);
    if (!error?.refused || error.status === 429) return true;
    this.error.value = error;
    if (error.status === 404) conversations.remove(this.id);
    return false;
  }
}
