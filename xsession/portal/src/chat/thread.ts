import { batch, computed, type Signal, signal } from "@preact/signals";
import { ApiError, api, asApiError, type Page } from "../api/client";
import type { Conversation, Message, PathMessage, Turn } from "../api/types";
import { Memory } from "../context/memory";
import { conversations } from "../state/conversations";
import { profileById } from "../state/profiles";
import { may, me } from "../state/session";
import { Toolkit } from "../tools/toolkit";
import { toast, toastError } from "../ui/toasts";
import { uploadAll } from "./attachments";
import { hasSeveralAuthors } from "./grouping";
import { type Delta, EventSocket, type Frame } from "./socket";
import { isLive, postTurn } from "./turns";

const PAGE = 40;
/** Past this many, loading earlier messages lets go of the latest, so that the page stays light. */
const MOST_HELD = 8 * PAGE;

/** Each message is a signal of its own, so that a delta redraws one message and not the list. */
export type Entry = Signal<PathMessage>;

/** One open conversation: what REST gave, kept current by the socket. */
export class Thread {
  readonly conversation = signal<Conversation | null>(null);
  readonly entries = signal<Entry[]>([]);
  readonly older = signal<string | null>(null);
  /** After a jump far back: the last `seq` that is loaded, while later messages are not. */
  readonly newer = signal<number | null>(null);
  /** The message that was jumped to. A new object for each jump. */
  readonly sought = signal<{ id: string } | null>(null);
  readonly turn = signal<Turn | null>(null);
  readonly live = computed(() => isLive(this.turn.value));
  /** The message that deltas are arriving for. */
  readonly streaming = signal<string | null>(null);
  /** How many turns this tab has asked for: each brings the reader back to the end. */
  readonly asked = signal(0);
  readonly error = signal<ApiError | null>(null);
  readonly socket: EventSocket;
  readonly url: string;
  readonly memory: Memory;
  readonly toolkit: Toolkit;
  /** False for a chat that a teammate has shared. */
  readonly mine = computed(() => this.conversation.value?.owner === me.value.id);
  /** This person may send, stop, decide calls and answer: its owner, or one of its writers. */
  readonly writable = computed(() => !!this.conversation.value?.writable && may("conversations:write"));
  /** Several people write in it, so that messages show their authors. */
  readonly severalAuthors = computed(
    () =>
      !!this.conversation.value?.several_authors ||
      (this.writable.value && !this.mine.value) ||
      hasSeveralAuthors(this.entries.value.map((entry) => entry.peek())),
  );
  /** The last turn ended before this tab's eyes, so it is about the version on the screen. */
  witnessed = false;
  private closed = false;
  private loads = 0;
  /** The next message may have other versions, which its event will not list. */
  private branching = false;
  /** This tab is moving the head, and will load the result itself. */
  private selecting = false;

  constructor(readonly id: string) {
    this.url = `conversations/${id}/`;
    this.memory = new Memory(this.url);
    this.toolkit = new Toolkit(this.url);
    this.socket = new EventSocket(id, {
      frame: (frame) => batch(() => this.apply(frame)),
      stillThere: () => this.stillThere(),
    });
  }

  /** Events are replayed from before the messages were read, so none is missed and a repeat is harmless. */
  readonly load = async (around?: Message): Promise<void> => {
    if (this.closed) return;
    const load = ++this.loads;
    this.socket.close();
    this.error.value = null;
    try {
      const conversation = await api.get<Conversation>(this.url);
      if (conversation.status !== "active" && load === this.loads) {
        this.setConversation(conversation);
        return this.socket.open(conversation.event_seq);
      }
      const page = await this.page(around ? `&through_seq=${around.seq + PAGE / 2}` : "");
      if (load !== this.loads) return;
      const last = page.results[0];
      this.branching = last?.role === "user";
      this.witnessed = false;
      batch(() => {
        this.turn.value = conversation.last_turn;
        this.setConversation(conversation);
        this.newer.value = around && last && last.id !== conversation.head ? last.seq : null;
        this.sought.value = around ? { id: around.id } : null;
        this.entries.value = page.results.reverse().map(this.entryFor);
        this.older.value = page.next;
        this.streaming.value = null;
      });
      this.socket.open(conversation.event_seq);
      if (this.mine.value) void this.memory.refresh();
      if (conversation.tool_servers.length) this.toolkit.read("open=true").catch(toastError);
    } catch (error) {
      if (load === this.loads) this.error.value = asApiError(error);
    }
  };

  close(): void {
    this.closed = true;
    this.loads++;
    this.socket.close();
  }

  readonly loadOlder = async (): Promise<void> => {
    const url = this.older.value;
    if (!url) return;
    const page = await this.withCalls(url);
    if (url !== this.older.value) return;
    const all = [...page.results.reverse().map(this.entryFor), ...this.entries.value];
    batch(() => {
      this.entries.value = all.slice(0, MOST_HELD);
      if (all.length > MOST_HELD) this.newer.value = all[MOST_HELD - 1]?.peek().seq ?? null;
      this.older.value = page.next;
    });
  };

  readonly loadNewer = async (): Promise<void> => {
    const after = this.newer.value;
    if (after === null) return;
    const load = this.loads;
    const { event_seq } = await api.get<Conversation>(this.url);
    const page = await this.page(`&after_seq=${after}`);
    if (after !== this.newer.value || load !== this.loads) return;
    batch(() => {
      this.entries.value = [...this.entries.value, ...page.results.map(this.entryFor)];
      this.newer.value = page.next ? (page.results.at(-1)?.seq ?? null) : null;
    });
    // Messages and deltas were passed over while the end was not loaded.
    if (!page.next) this.socket.open(event_seq);
  };

  /** Scrolls to a message, however far back it is and whichever version holds it. */
  async show(id: string): Promise<void> {
    if (this.find(id)) {
      this.sought.value = { id };
      return;
    }
    const message = await api.get<Message>(`messages/${id}/`).catch(toastError);
    await this.load(message || undefined);
    if (!message || this.find(id) || this.closed || this.error.value) return;
    await this.select(id).then(() => toast("Switched to the version that has this message."), toastError);
  }

  readonly showLatest = async (): Promise<void> => {
    if (this.newer.value !== null) await this.load();
    this.sought.value = null;
    this.asked.value++;
  };

  async select(id: string): Promise<void> {
    this.selecting = true;
    try {
      await api.post(`messages/${id}/select/`);
      await this.load(await api.get<Message>(`messages/${id}/`));
    } finally {
      this.selecting = false;
    }
  }

  readonly send = async (content: string, files: File[] = [], profile?: string) =>
    this.ask(`${this.url}turns/`, { content, attachments: await uploadAll(this.url, files), profile });

  /** Adds this person's own answer, and asks no model. */
  readonly answer = async (content: string, files: File[]): Promise<void> => {
    if (files.length) throw new ApiError(400, "invalid", "An answer of your own cannot have files.");
    await api.post(`${this.url}messages/`, { role: "assistant", content });
    await this.showLatest();
  };

  /** For a message that was written in an app, which cannot hold it back as the composer does. */
  async sendWhenFree(content: string): Promise<void> {
    if (this.live.value) toast("Your message will be sent when this answer ends.");
    while (this.live.value && !this.closed) await new Promise((resolve) => setTimeout(resolve, 200));
    await this.send(content);
  }

  /** Finishes the last turn, or tries it again, by default with the model that it asked. */
  readonly resume = (profile?: string) => this.ask(`${this.url}continue/`, { profile });

  readonly edit = (id: string, content: string) => this.ask(`messages/${id}/edit/`, { content });

  readonly regenerate = (id: string, profile?: string) => this.ask(`messages/${id}/regenerate/`, { profile });

  readonly stop = (): void => {
    if (this.live.value) api.post(`turns/${this.turn.value?.id}/stop/`).catch(toastError);
  };

  async change(fields: Partial<Conversation>): Promise<void> {
    this.setConversation(await api.patch<Conversation>(this.url, fields));
  }

  private page(filter: string): Promise<Page<PathMessage>> {
    return this.withCalls(`${this.url}messages/?versions=true&page_size=${PAGE}${filter}`);
  }

  private async withCalls(url: string): Promise<Page<PathMessage>> {
    const page = await api.get<Page<PathMessage>>(url);
    await this.toolkit.readFor(page.results);
    return page;
  }

  private async ask(path: string, fields: Record<string, unknown> = {}): Promise<void> {
    const turn = await postTurn(path, fields);
    // The socket may already have told of this turn, even of its end.
    if (this.turn.value?.id !== turn.id) this.setTurn(turn);
    await this.showLatest();
  }

  private async readVersions(): Promise<void> {
    this.branching = false;
    for (const { id, versions } of (await this.page("")).results) {
      const entry = this.find(id);
      if (entry) entry.value = { ...entry.value, versions };
    }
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
    const away = this.conversation.value?.status !== "active";
    const atEnd = this.newer.value === null;
    switch (frame.type) {
      case "delta":
        if (atEnd) this.extend(frame);
        break;
      case "message.created":
        if (atEnd) this.put(frame.data);
        if (this.branching && frame.data.role === "assistant") this.readVersions().catch(toastError);
        break;
      case "message.updated":
        if (this.find(frame.data.id)) this.put(frame.data);
        break;
      case "turn.started":
      case "turn.resumed":
      case "turn.awaiting_approval":
      case "turn.ended":
        this.witnessed = true;
        this.setTurn(frame.data);
        break;
      case "tool_call.created":
      case "tool_call.decided":
      case "tool_call.started":
      case "tool_call.ended":
        this.toolkit.put(frame.data);
        return;
      case "conversation.head_moved":
        if (!this.selecting) void this.load();
        break;
      case "conversation.updated":
        if (away ? frame.data.status === "active" : frame.data.owner !== this.conversation.value?.owner)
          void this.load();
        else this.setConversation(frame.data);
        break;
      case "reset":
        void this.load();
        break;
    }
    // A turn's own messages are counted when it starts and when it ends.
    const counts = "data" in frame && !(frame.type === "message.created" && frame.data.turn);
    if (counts && this.mine.value && this.conversation.value?.status === "active") void this.memory.refresh();
  }

  private find(id: string): Entry | undefined {
    return this.entries.value.findLast((entry) => entry.peek().id === id);
  }

  /** A message that is on the screen keeps its signal, which its component is bound to. */
  private readonly entryFor = (message: Message): Entry => {
    const entry = this.find(message.id) ?? signal(message);
    entry.value = message;
    return entry;
  };

  private put(message: Message): void {
    if (this.streaming.value === message.id) this.streaming.value = null;
    const known = this.find(message.id);
    if (known) known.value = { ...known.value, ...message };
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
      author: null,
      author_name: "",
      content: "",
      reasoning: "",
      model: profileById(this.turn.value?.profile)?.model ?? "",
      profile: this.turn.value?.profile ?? null,
      sources: [],
      tool_calls: [],
      tool_call_id: null,
      attachments: [],
      partial: true,
      pinned: false,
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
