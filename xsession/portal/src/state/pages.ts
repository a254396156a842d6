import { batch, signal } from "@preact/signals";
import { type ApiError, api, asApiError, type Page } from "../api/client";

const USUAL_PAGE = 50;

/** A long collection of the API, read a page at a time. `rows` is null until the first has come. */
export class Pages<T> {
  readonly rows = signal<T[] | null>(null);
  readonly next = signal<string | null>(null);
  readonly error = signal<ApiError | null>(null);
  private reads = 0;

  constructor(private readonly path: string) {}

  /** Reads from the start as many rows as were shown, so that a change far down the list keeps its place. */
  readonly load = (): Promise<void> => {
    const url = new URL(this.path, `${location.origin}/api/v1/`);
    const shown = this.rows.peek()?.length ?? 0;
    if (shown > Number(url.searchParams.get("page_size") ?? USUAL_PAGE))
      url.searchParams.set("page_size", `${shown}`);
    return this.read(url.href, []);
  };

  readonly loadMore = async (): Promise<void> => {
    if (this.next.value) await this.read(this.next.value, this.rows.value ?? []);
  };

  private async read(url: string, kept: T[]): Promise<void> {
    const read = ++this.reads;
    try {
      const page = await api.get<Page<T>>(url);
      if (read !== this.reads) return;
      batch(() => {
        this.rows.value = [...kept, ...page.results];
        this.next.value = page.next;
        this.error.value = null;
      });
    } catch (error) {
      if (read === this.reads) this.error.value = asApiError(error);
    }
  }
}
