import { effect, signal } from "@preact/signals";
import { api, type Page } from "../api/client";
import type { Message, ToolListing, ToolListings, ToolRun, ToolServer } from "../api/types";
import { Listing } from "../state/listing";

export const toolServers = new Listing<ToolServer>("tool-servers/");

/** One conversation's servers, and the record of its calls. */
export class Toolkit {
  readonly listings = signal<ToolListing[]>([]);
  readonly runs = signal(new Map<string, ToolRun>());

  constructor(readonly url: string) {}

  async list(refresh = false): Promise<void> {
    this.listings.value = (await api.get<ToolListings>(`${this.url}tools/?refresh=${refresh}`)).servers;
  }

  async switch(server: string, enabled: Record<string, boolean>): Promise<void> {
    this.listings.value = (await api.post<ToolListings>(`${this.url}tools/`, { server, enabled })).servers;
  }

  /** Reads the calls that these messages made. */
  async readFor(messages: Message[]): Promise<void> {
    const steps = messages.filter((message) => message.tool_calls.length);
    if (steps.length) await this.read(steps.map(({ id }) => `message=${id}`).join("&"));
  }

  async read(filter: string): Promise<void> {
    this.put(...(await api.get<Page<ToolRun>>(`${this.url}tool-calls/?page_size=500&${filter}`)).results);
  }

  /** An answer to a request may come after the event that outdates it. */
  put(...runs: ToolRun[]): void {
    const known = new Map(this.runs.peek());
    for (const run of runs) if (!known.get(run.id)?.ended_at) known.set(run.id, run);
    this.runs.value = known;
  }

  of(message: string, position: number): ToolRun | undefined {
    return [...this.runs.value.values()].find((run) => run.message === message && run.position === position);
  }

  /** Calls a tool as an app does, and waits for its end, which may need the person's approval. */
  async call(server: string, name: string, given: unknown): Promise<ToolRun> {
    const made = await api.post<ToolRun>(`${this.url}tool-calls/`, { server, name, arguments: given ?? {} });
    if (!this.runs.peek().has(made.id)) this.put(made);
    return this.ended(made.id);
  }

  ended(id: string): Promise<ToolRun> {
    return new Promise((resolve) => {
      const stop = effect(() => {
        const run = this.runs.value.get(id);
        if (!run?.ended_at) return;
        resolve(run);
        queueMicrotask(() => stop());
      });
    });
  }
}
