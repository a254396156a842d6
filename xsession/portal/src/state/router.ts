import { signal } from "@preact/signals";
import { tab } from "../api/boot";

export const path = signal(location.pathname);

export function navigate(to: string, { replace = false } = {}): void {
  const again = to === location.pathname + location.hash;
  history[replace || again ? "replaceState" : "pushState"]({ tenant: tab.tenant }, "", to);
  path.value = location.pathname;
}

/** Follows plain links to the portal's own pages without loading the page again. */
export function startRouter(isPage: (path: string) => boolean): void {
  history.replaceState({ tenant: tab.tenant }, "");
  addEventListener("popstate", () => {
    if (history.state?.tenant && history.state.tenant !== tab.tenant) location.reload();
    else path.value = location.pathname;
  });
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    if (!link || link.target || event.defaultPrevented) return;
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    if (link.origin !== location.origin || link.hash || !isPage(link.pathname)) return;
    event.preventDefault();
    navigate(link.pathname);
  });
}
