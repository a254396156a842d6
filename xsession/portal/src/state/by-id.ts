import { signal } from "@preact/signals";
import { api, type Page } from "../api/client";

const MOST_AT_ONCE = 100;

/** Rows of a long collection, each read when a page first shows it. One drawing makes one request. */
export class ById<T extends { id: string }> {
  private readonly known = signal<Record<string, T>>({});
  private readonly asked = new Set<string>();
  private readonly waiting: string[] = [];

  constructor(private readonly path: string) {}

  /** Undefined until it is read. */
  readonly get = (id: string): T | undefined => {
    if (!this.asked.has(id)) {
      this.asked.add(id);
      if (this.waiting.push(id) === 1) setTimeout(this.readWaiting);
    }
    return this.known.value[id];
  };

  /** Takes rows that were read or changed elsewhere. */
  put(...rows: T[]): void {
    this.known.value = { ...this.known.peek(), ...Object.fromEntries(rows.map((row) => [row.id, row])) };
  }

  private readonly readWaiting = async (): Promise<void> => {
    const ids = this.waiting.splice(0, MOST_AT_ONCE);
    if (this.waiting.length) void this.readWaiting();
    const query = new URLSearchParams(ids.map((id) => ["id", id]));
    try {
      this.put(...(await api.get<Page<T>>(`${this.path}?page_size=${MOST_AT_ONCE}&${query}`)).results);
    } catch {
      for (const id of ids) this.asked.delete(id);
    }
  };
}
