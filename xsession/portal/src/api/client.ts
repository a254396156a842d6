import { csrfToken, signInAgain, tab } from "./boot";

/** One page of any list of the API. */
export interface Page<T> {
  results: T[];
  next: string | null;
}

export class ApiError extends Error {
  /** `status` is 0 when no answer arrived, so the request may or may not have been carried out. */
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields: Record<string, unknown> = {},
  ) {
    super(message);
  }

  get refused(): boolean {
    return this.status >= 400 && this.status < 500;
  }

  /** The fields that were refused. A complaint about a part of one, such as `rules.0`, is about that field. */
  get fieldNames(): string[] {
    return [...new Set(Object.keys(this.fields).map((key) => key.replace(/\..*/, "")))];
  }

  about(field: string): string | undefined {
    const found = Object.entries(this.fields).filter(([key]) => `${key}.`.startsWith(`${field}.`));
    const part = (name: string) => `${/^\d+$/.test(name) ? `No. ${Number(name) + 1}` : name}: `;
    const texts = found.map(
      ([key, problems]) =>
        key.slice(field.length).split(".").slice(1).map(part).join("") + sentences(problems).join(" "),
    );
    return texts.join(" ") || undefined;
  }
}

function sentences(problems: unknown): string[] {
  return problems && typeof problems === "object"
    ? Object.values(problems).flatMap(sentences)
    : [String(problems)];
}

export const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError(0, "portal_error", String(error));

/** Settles when the latest request that writes has ended, however it ends. */
export let lastWrite: Promise<unknown> = Promise.resolve();

export async function request(method: string, path: string, body?: unknown, headers = {}): Promise<Response> {
  // A `next` link names the server as it sees itself, which a proxy may hide: keep only its path.
  const url = new URL(path, `${location.origin}/api/v1/`);
  const sent = fetch(url.pathname + url.search, {
    method,
    body: body === undefined || body instanceof FormData ? body : JSON.stringify(body),
    headers: {
      ...(body instanceof FormData ? {} : { "Content-Type": "application/json" }),
      "X-CSRFToken": csrfToken(),
      "X-XSession-Tenant": tab.tenant,
      ...headers,
    },
  });
  if (method !== "GET") lastWrite = sent.catch(() => {});
  const response = await sent.catch(() => {
    throw new ApiError(
      0,
      "unreachable",
      "The server cannot be reached. Check your connection and try again.",
    );
  });
  if (response.ok) return response;
  if (response.status === 401) signInAgain();
  const problem = await response.json().catch(() => ({}));
  const message = problem.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(response.status, problem.code ?? "http_error", message, problem.fields);
}

async function json<T>(...call: Parameters<typeof request>): Promise<T> {
  const text = await (await request(...call)).text();
  return text ? JSON.parse(text) : (undefined as T);
}

/** A link cannot carry the tab's tenant in a header, so it goes in the address. */
export function download(path: string): void {
  const href = `/api/v1/${path}${path.includes("?") ? "&" : "?"}tenant=${tab.tenant}`;
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

export const api = {
  get: <T>(path: string) => json<T>("GET", path),
  post: <T>(path: string, body: unknown = {}, headers = {}) => json<T>("POST", path, body, headers),
  put: <T>(path: string, body: unknown) => json<T>("PUT", path, body),
  patch: <T>(path: string, body: unknown) => json<T>("PATCH", path, body),
  delete: (path: string) => json<void>("DELETE", path),

  upload<T>(path: string, file: File): Promise<T> {
    const form = new FormData();
    form.set("file", file);
    return json<T>("POST", path, form).catch((error: ApiError) => {
      const reason = error.about("file") ?? error.message;
      throw new ApiError(
        error.status,
        error.code,
        reason.includes(file.name) ? reason : `${file.name}: ${reason}`,
      );
    });
  },

  /** One that is refused does not hold up the others. */
  async uploadEach(path: string, files: File[], after: () => unknown): Promise<void> {
    const refusals: string[] = [];
    for (const file of files)
      await api.upload(path, file).then(after, (error) => refusals.push(error.message));
    if (refusals.length) throw new ApiError(400, "refused", refusals.join(" "));
  },

  /** Every page of a short list. */
  async all<T>(path: string): Promise<T[]> {
    const rows: T[] = [];
    for (let next: string | null = `${path}${path.includes("?") ? "&" : "?"}page_size=500`; next; ) {
      const page: Page<T> = await json("GET", next);
      rows.push(...page.results);
      next = page.next;
    }
    return rows;
  },
};
