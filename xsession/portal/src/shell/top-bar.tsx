import { PanelLeft, SquarePen } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { boot } from "../api/boot";
import { unread } from "../inbox/unread";
import { unseen } from "../state/attention";
import { showSidebar, sidebarShown } from "./drawer";

/** Names the page. A `quiet` title is drawn only on a phone, for pages that have a large heading of their own. */
export function TopBar(props: { title: string; quiet?: boolean; children?: ComponentChildren }) {
  const news = unseen.value.size;
  // Not deferred to the next frame, which a tab in the background never draws.
  useLayoutEffect(() => {
    document.title = `${news ? `(${news}) ` : ""}${props.title} · xsession`;
  }, [props.title, news]);
  const hidden = !sidebarShown.value;
  return (
    <header class={props.quiet ? "top-bar quiet" : "top-bar"}>
      {hidden && (
        <button
          id="show-sidebar"
          type="button"
          class={unread.value ? "icon-button has-unread" : "icon-button"}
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
