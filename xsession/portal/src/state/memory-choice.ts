import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { Conversation, MemorySettings } from "../api/types";

export const MEMORY_MODES: Record<Conversation["memory"], { label: string; detail: string }> = {
  conversation: { label: "This chat", detail: "Recalls what no longer fits the model’s window" },
  personal: { label: "All my chats", detail: "Also recalls from your other chats and archives" },
  off: { label: "Off", detail: "Recalls nothing, and no other chat recalls from it" },
};

export const memorySettings = signal<MemorySettings | null>(null);

export async function loadMemorySettings(): Promise<void> {
  memorySettings.value = await api.get<MemorySettings>("memory/");
}

export async function changeMemorySettings(changes: Partial<MemorySettings>): Promise<void> {
  memorySettings.value = await api.patch<MemorySettings>("memory/", changes);
}
