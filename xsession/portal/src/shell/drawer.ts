import { computed, signal } from "@preact/signals";

const phoneWidth = matchMedia("(max-width: 800px)");
export const phone = signal(phoneWidth.matches);
phoneWidth.addEventListener("change", () => (phone.value = phoneWidth.matches));

const drawerOpen = signal(false);
const collapsed = signal(localStorage.getItem("xsession:sidebar") === "hidden");

/** On a phone the sidebar is a drawer that starts closed; on a wider screen it is hidden only by choice. */
export const sidebarShown = computed(() => (phone.value ? drawerOpen.value : !collapsed.value));

export function closeDrawer(): void {
  drawerOpen.value = false;
}

export function showSidebar(shown: boolean): void {
  if (phone.value) drawerOpen.value = shown;
  else {
    collapsed.value = !shown;
    localStorage.setItem("xsession:sidebar", shown ? "shown" : "hidden");
  }
  // The button that was pressed is about to disappear.
  requestAnimationFrame(() => document.getElementById(shown ? "hide-sidebar" : "show-sidebar")?.focus());
}
