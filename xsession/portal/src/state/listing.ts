import { signal } from "@preact/signals";
import { type ApiError, api, asApiError } from "../api/client";

/** A short collection of the API, read whole. `rows` is null until it has loaded once. */
export class Listing<T> {
  readonly rows = signal<T[] | null>(null);
  readonly error = signal<ApiError | null>(null);

  constructor(private readonly path: string) {}

  readonly load = async (): Promise<void> => {
    this.error.value = null;
    try {
      this.rows.value = await api.all<T>(this.path);
    } catch (error) {
      this.error.value = asApiError(error);
    }
  };
}
