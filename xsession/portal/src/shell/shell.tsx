import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { path } from "../state/router";
import { Dialogs } from "../ui/dialogs";
import { Toasts } from "../ui/toasts";
import { closeDrawer, phone, showSidebar, sidebarShown } from "./drawer";
import { shortcut } from "./palette";
import { Sidebar } from "./sidebar";

function followedLink(event: MouseEvent): void {
  if ((event.target as Element).closest(".sidebar a")) closeDrawer();
}

export function Shell({ children }: { children: ComponentChildren }) {
  useEffect(closeDrawer, [path.value]);
  useEffect(() => {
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
