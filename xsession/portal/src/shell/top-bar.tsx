import { PanelLeft, SquarePen } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { boot } from "../api/boot";
import { showSidebar, sidebarShown } from "./drawer";

/** Names the page. A `quiet` title is drawn only on a phone, for pages that have a large heading of their own. */
export function TopBar(props: { title: string; quiet?: boolean; children?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${props.title} · xsession`;
  }, [props.title]);
  const hidden = !sidebarShown.value;
  return (
    <header class={props.quiet ? "top-bar quiet" : "top-bar"}>
      {hidden && (
        <button
          id="show-sidebar"
          type="button"
          class="icon-button"
          aria-label="Show sidebar"
          onClick={() => showSidebar(true)}
        >
          <PanelLeft />
        </button>
      )}
      <h1 class="clip">
        <bdi>{props.title}</bdi>
      </h1>
      {props.children}
      {hidden && boot.chat && (
        <a class="icon-button" href="/" aria-label="New chat">
          <SquarePen />
        </a>
      )}
    </header>
  );
}
