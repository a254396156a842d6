// The command palette, and the keys that work on every page.
import {
  ArchiveIcon,
  Folder,
  FolderPlus,
  Keyboard,
  Link2,
  MessageSquare,
  MessagesSquare,
  Search,
  Settings,
  SquarePen,
  SunMoon,
  Users,
} from "lucide-preact";
import { boot } from "../api/boot";
import { focusComposer } from "../chat/composer";
import { editProject } from "../library/project-form";
import { projects } from "../library/state";
import { SETTINGS } from "../settings/settings-page";
import { conversations, titleOf } from "../state/conversations";
import { navigate } from "../state/router";
import { chooseTheme, dark } from "../state/theme";
import { type Choice, Chooser } from "../ui/chooser";
import { openDialog } from "../ui/dialogs";
import { phone, showSidebar, sidebarShown } from "./drawer";

const MOD = /Mac|iP/.test(navigator.userAgent) ? "⌘" : "Ctrl";
const KEYS = [
  [`${MOD} K`, "Commands and search"],
  [`${MOD} Shift O`, "New chat"],
  [`${MOD} B`, "Show or hide the sidebar"],
  [`${MOD} /`, "This list"],
  ["Shift Esc", "Go to the message box"],
  ["Enter, Shift Enter", "Send, or start a new line"],
  ["/", "In an empty message: a saved prompt"],
  ["Esc", "Stop the answer"],
];

const showKeys = () =>
  openDialog(
    "Keyboard shortcuts",
    <dl class="facts">
      {KEYS.map(([keys, meaning]) => (
        <div key={keys}>
          <dt>
            <kbd>{keys}</kbd>
          </dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>,
  );

const go = (icon: Choice["icon"], label: string, to: string): Choice => ({
  icon,
  label,
  run: () => navigate(to),
});

const choices = (): Choice[] => [
  go(SquarePen, "New chat", "/"),
  go(MessagesSquare, "All chats", "/chats/"),
  go(Users, "Shared with me", "/shared/"),
  go(Link2, "Sessions", "/sessions/"),
  go(ArchiveIcon, "Archived conversations", "/archives/"),
  { icon: FolderPlus, label: "New project", run: editProject },
  {
    icon: SunMoon,
    label: dark.value ? "Light theme" : "Dark theme",
    run: () => chooseTheme(dark.value ? "light" : "dark"),
  },
  { icon: Keyboard, label: "Keyboard shortcuts", run: showKeys },
  ...SETTINGS.map(({ label, href }) => go(Settings, `Settings: ${label}`, href)),
  ...(projects.rows.value ?? []).map(({ id, name }) => go(Folder, name, `/projects/${id}/`)),
  ...(conversations.rows.value ?? []).map((chat) => go(MessageSquare, titleOf(chat), `/c/${chat.id}/`)),
];

const searchFor = (q: string) =>
  go(Search, q ? `Search messages for “${q}”` : "Search messages", `/search/?${new URLSearchParams({ q })}`);

export const openPalette = () =>
  openDialog(
    "Commands",
    <Chooser label="Type a command, a chat or words to find" choices={choices} last={searchFor} />,
  );

const COMMANDS: Record<string, () => void> = {
  KeyK: openPalette,
  ShiftKeyO() {
    navigate("/");
    focusComposer();
  },
  KeyB: () => showSidebar(!sidebarShown.value),
  Slash: showKeys,
};

export function shortcut(event: KeyboardEvent): void {
  if (document.querySelector("dialog[open], .menu:popover-open")) return;
  const modified = (event.ctrlKey || event.metaKey) && !event.altKey;
  const command = boot.chat && modified && COMMANDS[(event.shiftKey ? "Shift" : "") + event.code];
  if (command) {
    event.preventDefault();
    command();
  } else if (event.key === "Escape" && event.shiftKey) focusComposer();
  else if (event.key === "Escape" && phone.value && sidebarShown.value) showSidebar(false);
  else if (
    event.key === "Escape" &&
    !(event.target as Element).closest("input, textarea, aside, .fullscreen")
  )
    document.getElementById("stop")?.click();
}
