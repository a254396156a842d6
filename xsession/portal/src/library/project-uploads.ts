// The files on their way to a project. They go on while the person looks at other pages.

import { type Signal, signal } from "@preact/signals";
import { csrfToken, tab } from "../api/boot";
import type { ProjectFile } from "../api/types";

const AT_ONCE = 2;
/** The files of a larger batch are all left to the server to read later, so that the tab can close sooner. */
const FEW = 10;

export interface Upload {
  key: number;
  file: File;
  query: string;
  /** The share that has been sent. Null while it waits its turn. */
  sent: Signal<number | null>;
  error?: string;
}

let lastKey = 0;

function post(url: string, upload: Upload): Promise<XMLHttpRequest> {
  const form = new FormData();
  form.set("file", upload.file);
  // Unlike fetch, this tells how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", `/api/v1/${url}?${upload.query}`);
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.setRequestHeader("X-XSession-Tenant", tab.tenant);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    upload.sent.value = total && loaded / total;
  };
  return new Promise((ended) => {
    request.onloadend = () => ended(request);
    request.send(form);
  });
}

function whyRefused({ status, response }: XMLHttpRequest, name: string): string {
  const unanswered = status ? `The server answered with status ${status}.` : "It could not be sent.";
  const reason = String(response?.fields?.file ?? response?.message ?? unanswered);
  return reason.includes(name) ? reason : `${name}: ${reason}`;
}

export class Uploads {
  readonly open = signal<Upload[]>([]);
  readonly failed = signal<Upload[]>([]);
  /** Of this batch, stored or refused. */
  readonly ended = signal(0);
  readonly lastStored = signal<ProjectFile | null>(null);

  constructor(private readonly url: string) {}

  readonly add = (files: File[], replaces?: string): void => {
    const wait = String(files.length + this.open.value.length <= FEW);
    const query = String(new URLSearchParams({ wait, ...(replaces && { replaces }) }));
    this.queue(files.map((file) => ({ file, query })));
  };

  readonly retry = (uploads: Upload[]): void => this.queue(uploads);

  readonly dismiss = (uploads: Upload[]): void => {
    this.failed.value = this.failed.value.filter((each) => !uploads.includes(each));
  };

  /** Those that are being sent go on. */
  readonly cancel = (): void => {
    this.open.value = this.open.value.filter(({ sent }) => sent.value !== null);
  };

  private queue(wanted: Pick<Upload, "file" | "query">[]): void {
    const names = new Set(wanted.map(({ file }) => file.name));
    this.dismiss(this.failed.value.filter(({ file }) => names.has(file.name)));
    if (!this.open.value.length) this.ended.value = 0;
    const added = wanted.map(({ file, query }) => ({ key: ++lastKey, file, query, sent: signal(null) }));
    this.open.value = [...this.open.value, ...added];
    this.startNext();
  }

  private startNext(): void {
    const first = this.open.value.slice(0, AT_ONCE);
    // Two versions of one file go one after the other, so that the later one stays.
    for (const upload of first)
      if (upload.sent.value === null && first.find(({ file }) => file.name === upload.file.name) === upload)
        void this.send(upload);
  }

  private async send(upload: Upload): Promise<void> {
    upload.sent.value = 0;
    let answer = await post(this.url, upload);
    while (answer.status === 429) {
      const seconds = Number(answer.getResponseHeader("Retry-After")) || 5;
      await new Promise((resume) => setTimeout(resume, 1000 * seconds));
      answer = await post(this.url, upload);
    }
    if (answer.status === 201) this.lastStored.value = answer.response;
    else
      this.failed.value = [...this.failed.value, { ...upload, error: whyRefused(answer, upload.file.name) }];
    this.ended.value++;
    this.open.value = this.open.value.filter((each) => each !== upload);
    this.startNext();
  }
}

const byUrl = new Map<string, Uploads>();

export function uploadsTo(url: string): Uploads {
  const uploads = byUrl.get(url) ?? new Uploads(url);
  byUrl.set(url, uploads);
  return uploads;
}

addEventListener("beforeunload", (event) => {
  if ([...byUrl.values()].some(({ open }) => open.peek().length)) event.preventDefault();
});
