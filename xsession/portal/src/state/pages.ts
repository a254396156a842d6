import { batch, signal } from "@preact/signals";
import { type ApiError, api, asApiError, type Page } from "../api/client";

/** A long collection of the API, read a page at a time. `rows` is null until the first has come. */
export class Pages<T> {
  readonly rows = signal<T[] | null>(null);
  readonly next = signal<string | null>(null);
  readonly error = signal<ApiError | null>(null);
  private reads = 0;

  constructor(private readonly path: string) {}

  readonly load = () => this.read(this.path, []);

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
