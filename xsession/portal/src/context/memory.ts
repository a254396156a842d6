import { signal } from "@preact/signals";
import { type ApiError, api, asApiError } from "../api/client";
import type { Context } from "../api/types";

/** Stays as it is from one chat to the next. */
export const panelOpen = signal(false);

/** What the model will be told next, read again whenever an event may have changed it. */
export class Memory {
  readonly overview = signal<Context | null>(null);
  readonly error = signal<ApiError | null>(null);
  private reading = false;
  private stale = false;

  constructor(readonly url: string) {}

  /** A burst of events costs two requests, and the last one sees them all. */
  readonly refresh = async (): Promise<void> => {
    this.stale = true;
    if (this.reading) return;
    this.reading = true;
    while (this.stale) {
      this.stale = false;
      try {
        this.overview.value = await api.get<Context>(`${this.url}context/`);
        this.error.value = null;
      } catch (error) {
        this.error.value = asApiError(error);
      }
    }
    this.reading = false;
  };

  /** The server is writing a summary. An external one waits for a program, perhaps for ever. */
  get summarising(): boolean {
    const last = this.overview.value?.last_compaction;
    return last?.status === "preparing" && last.origin !== "external";
  }
}
