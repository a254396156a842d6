import { batch, signal } from "@preact/signals";
import { tab } from "../api/boot";

export const path = signal(location.pathname);
export const query = signal(new URLSearchParams(location.search));

function follow(): void {
  batch(() => {
    path.value = location.pathname;
    query.value = new URLSearchParams(location.search);
  });
}

export function navigate(to: string, { replace = false } = {}): void {
  const again = to === location.pathname + location.search;
  history[replace || again ? "replaceState" : "pushState"]({ tenant: tab.tenant }, "", to);
  follow();
}

/** Follows plain links to the portal's own pages without loading the page again. */
export function startRouter(isPage: (path: string) => boolean): void {
  history.replaceState({ tenant: tab.tenant }, "");
  addEventListener("popstate", () => {
    if (history.state?.tenant && history.state.tenant !== tab.tenant) location.reload();
    else follow();
  });
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    if (!link || link.target || event.defaultPrevented) return;
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    if (link.origin !== location.origin || link.hash || !isPage(link.pathname)) return;
    event.preventDefault();
    navigate(link.pathname + link.search);
  });
}
