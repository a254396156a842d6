import { ArchiveIcon, FolderInput, Trash2 } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { Conversation } from "../api/types";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { memberName } from "../state/members";
import { Pages } from "../state/pages";
import { confirmThen } from "../ui/dialogs";
import { plural } from "../ui/format";
import { Switch } from "../ui/forms";
import { SearchBox, searched } from "../ui/search-box";
import { toastError } from "../ui/toasts";
import { askToMove, changeAll } from "./bulk";
import { ChatLinks } from "./chat-links";
import { projects } from "./state";

const TABS = [
  ["/chats/", "Mine"],
  ["/shared/", "Shared with me"],
];

function Mine() {
  const words = encodeURIComponent(searched.value);
  const chats = useMemo(
    () => new Pages<Conversation>(`conversations/?ordering=-updated_at&q=${words}`),
    [words],
  );
  const [ticked, setTicked] = useState(new Set<string>());
  const shown = chats.rows.value?.map(({ id }) => id) ?? [];
  const ids = shown.filter((id) => ticked.has(id));
  const changed = () => {
    setTicked(new Set());
    void chats.load();
  };
  const remove = () =>
    confirmThen({
      title: `Delete ${plural(ids.length, "chat")}?`,
      text: "All their messages will be deleted. This cannot be undone.",
      verb: "Delete",
      run: () => changeAll("delete", ids).then(changed),
    });
  const actions = [
    [FolderInput, "Move", () => askToMove({ ids, moved: changed })],
    [ArchiveIcon, "Archive", () => changeAll("archive", ids).then(changed, toastError)],
    [Trash2, "Delete", remove],
  ] as const;
  const tick = (chat: Conversation) => (
    <input
      type="checkbox"
      class="tick"
      aria-label={`Select ${titleOf(chat)}`}
      checked={ticked.has(chat.id)}
      onChange={() =>
        setTicked(new Set(ticked.has(chat.id) ? ids.filter((id) => id !== chat.id) : [...ids, chat.id]))
      }
    />
  );
  return (
    <>
      <SearchBox label="Filter by words" />
      <div class="bulk-bar">
        <Switch
          label={ids.length ? `${ids.length} selected` : "Select all shown"}
          on={ids.length > 0 && ids.length === shown.length}
          set={async (on) => setTicked(new Set(on ? shown : []))}
        />
        {actions.map(([Icon, label, act]) => (
          <button key={label} type="button" class="button small" disabled={!ids.length} onClick={act}>
            <Icon />
            {label}
          </button>
        ))}
      </div>
      <ChatLinks
        from={chats}
        none="No chats here."
        lead={tick}
        detail={(chat) => projects.rows.value?.find(({ id }) => id === chat.project)?.name}
      />
    </>
  );
}

function Shared() {
  const chats = useMemo(() => new Pages<Conversation>("conversations/?shared=true&ordering=-updated_at"), []);
  return (
    <div class="below-tabs">
      <ChatLinks
        from={chats}
        none="Nobody has shared a chat with you."
        detail={({ owner }) => memberName(owner)}
      />
    </div>
  );
}

export function ChatsPage({ address }: { address: string }) {
  return (
    <>
      <TopBar title="All chats" />
      <div class="page scrolls">
        <div class="column">
          <nav class="tabs" aria-label="Chats">
            {TABS.map(([href, label]) => (
              <a key={href} href={href} aria-current={href === address ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          {address === "/shared/" ? <Shared /> : <Mine />}
        </div>
      </div>
    </>
  );
}
