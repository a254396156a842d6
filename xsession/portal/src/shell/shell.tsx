import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { path } from "../state/router";
import { Dialogs } from "../ui/dialogs";
import { Toasts } from "../ui/toasts";
import { closeDrawer, phone, showSidebar, sidebarShown } from "./drawer";
import { shortcut } from "./palette";
import { Sidebar } from "./sidebar";

function followedLink(event: MouseEvent): void {
  if ((event.target as Element).closest(".sidebar a")) closeDrawer();
}

/** After a move to another page, Tab goes on in that page, and not through the rest of the sidebar. */
function useFocusOnArrival(): void {
  const last = useRef(path.value);
  useEffect(() => {
    if (last.current !== path.value && document.activeElement?.matches("body, .sidebar a"))
      document.getElementById("main")?.focus();
    last.current = path.value;
  }, [path.value]);
}

export function Shell({ children }: { children: ComponentChildren }) {
  useEffect(closeDrawer, [path.value]);
  useFocusOnArrival();
  useLayoutEffect(() => {
    addEventListener("keydown", shortcut);
    addEventListener("click", followedLink);
  }, []);
  const covered = phone.value && sidebarShown.value;
  return (
    <div class={sidebarShown.value ? "shell with-sidebar" : "shell"}>
      <a class="skip button" href="#main">
        Skip to content
      </a>
      <Sidebar />
      {covered && (
        <button
          type="button"
          class="scrim"
          aria-label="Close sidebar"
          tabIndex={-1}
          onClick={() => showSidebar(false)}
        />
      )}
      <main id="main" tabIndex={-1} inert={covered}>
        {children}
      </main>
      <Dialogs />
      <Toasts />
    </div>
  );
}
