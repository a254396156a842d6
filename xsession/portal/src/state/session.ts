import { computed, type Signal, signal } from "@preact/signals";
import { boot, postPage, tab } from "../api/boot";
import { api, asApiError } from "../api/client";
import type { Me } from "../api/types";
import { draftFiles } from "./draft-files";

/** Loaded before anything is drawn. */
export const me = signal() as Signal<Me>;
export const isAdmin = computed(() => me.value.role === "owner" || me.value.role === "admin");

export const may = (scope: string): boolean => me.value.scopes.includes(scope);

/** Whether this person may add a model or a tool server. Under a policy against personal ones, only an admin may. */
export const mayAdd = (personal: "personal_profiles" | "personal_tool_servers"): boolean =>
  may("profiles:write") && (isAdmin.value || me.value.tenant[personal]);

export async function loadMe(): Promise<void> {
  try {
    me.value = await api.get<Me>("me/");
  } catch (error) {
    if (tab.tenant === boot.tenant || !asApiError(error).refused) throw error;
    // The tab remembers a tenant that this person is no longer in.
    history.replaceState(null, "");
    location.reload();
    throw error;
  }
}

export const switchTenant = (tenant: string) => postPage(boot.urls.switchTenant, { tenant });

export function signOut(): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith("xsession:own:")) localStorage.removeItem(key);
  }
  void draftFiles.clear().finally(() => postPage(boot.urls.signOut));
}

export const ownKey = (name: string) => `xsession:own:${me.peek().id}:${name}`;

/** What this browser keeps for the person signed in (drafts, the last model), until they sign out. */
export const remembered = {
  get: (name: string): string => localStorage.getItem(ownKey(name)) ?? "",
  set(name: string, value: string): void {
    // Removed first: if the new value is over the browser's quota, an older one must not come back.
    localStorage.removeItem(ownKey(name));
    try {
      if (value) localStorage.setItem(ownKey(name), value);
    } catch {}
  },
};
