import { signal } from "@preact/signals";
import { type ApiError, api, asApiError, type Page } from "../api/client";
import type { Conversation } from "../api/types";
import { noticeChange } from "./attention";
import { Listing } from "./listing";
import { me } from "./session";

const FIRST_PAGE = "conversations/?ordering=-updated_at&page_size=50";
const newestFirst = (a: Conversation, b: Conversation) => Date.parse(b.updated_at) - Date.parse(a.updated_at);

export const titleOf = ({ title }: { title: string }): string => title || "Untitled chat";

/** The sidebar's list, most recently used first. */
class ConversationList {
  readonly rows = signal<Conversation[] | null>(null);
  readonly next = signal<string | null>(null);
  readonly error = signal<ApiError | null>(null);
  /** Apart, since they may be older than any page that has been read. */
  readonly pinned = new Listing<Conversation>("conversations/?pinned=true");

  /** Reads the first page again, and keeps the older pages that are already shown. */
  readonly refresh = () => Promise.all([this.readNewest(), this.pinned.load()]);

  private readonly readNewest = () =>
    this.read(FIRST_PAGE, (page) => {
      const last = page.next ? page.results.at(-1) : undefined;
      const older = (this.rows.value ?? []).filter((row) => last && newestFirst(row, last) > 0);
      if (!older.length) this.next.value = page.next;
      return older;
    });

  readonly loadMore = async (): Promise<void> => {
    if (!this.next.value) return;
    await this.read(this.next.value, (page) => {
      this.next.value = page.next;
      return this.rows.value ?? [];
    });
  };

  put(conversation: Conversation): void {
    if (conversation.status !== "active" || conversation.owner !== me.value.id) {
      this.remove(conversation.id);
      return;
    }
    if (this.rows.value) this.merge(this.rows.value, [conversation]);
    const others = (this.pinned.rows.value ?? []).filter(({ id }) => id !== conversation.id);
    this.pinned.rows.value = conversation.pinned ? [conversation, ...others] : others;
  }

  remove(id: string): void {
    this.rows.value = this.rows.value?.filter((row) => row.id !== id) ?? null;
    this.pinned.rows.value = this.pinned.rows.value?.filter((row) => row.id !== id) ?? null;
  }

  private async read(url: string, kept: (page: Page<Conversation>) => Conversation[]): Promise<void> {
    try {
      const page = await api.get<Page<Conversation>>(url);
      this.merge(kept(page), page.results);
      this.error.value = null;
    } catch (error) {
      this.error.value = asApiError(error);
    }
  }

  private merge(known: Conversation[], fresh: Conversation[]): void {
    for (const row of fresh)
      noticeChange(
        this.rows.value?.find(({ id }) => id === row.id),
        row,
      );
    this.rows.value = [...new Map([...known, ...fresh].map((row) => [row.id, row])).values()].sort(
      newestFirst,
    );
  }
}

export const conversations = new ConversationList();
