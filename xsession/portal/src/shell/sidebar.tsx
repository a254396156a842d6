import { PanelLeft, Settings, SquarePen } from "lucide-preact";
import { boot } from "../api/boot";
import { settingsHome } from "../settings/settings-page";
import { path } from "../state/router";
import { may } from "../state/session";
import { AccountMenu } from "./account-menu";
import { ConversationList } from "./conversation-list";
import { showSidebar } from "./drawer";

export function Sidebar() {
  return (
    <nav class="sidebar" aria-label="Main">
      <div class="sidebar-head">
        <span class="brand">
          <img src={boot.mark} alt="" width={26} height={26} />
          xsession
        </span>
        <button
          id="hide-sidebar"
          type="button"
          class="icon-button"
          aria-label="Hide sidebar"
          onClick={() => showSidebar(false)}
        >
          <PanelLeft />
        </button>
      </div>
      {boot.chat && may("conversations:write") && (
        <a class="button new-chat" href="/">
          <SquarePen />
          New chat
        </a>
      )}
      <div class="sidebar-list scrolls">{boot.chat && <ConversationList />}</div>
      <div class="sidebar-foot">
        <a
          class="nav-link"
          href={settingsHome}
          aria-current={path.value.startsWith("/settings/") ? "true" : undefined}
        >
          <Settings />
          Settings
        </a>
        <AccountMenu />
      </div>
    </nav>
  );
}
