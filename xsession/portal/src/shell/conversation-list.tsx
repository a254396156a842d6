import { Ellipsis } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Conversation } from "../api/types";
import { ConversationActions } from "../chat/conversation-menu";
import { isLive } from "../chat/turns";
import { unseen } from "../state/attention";
import { conversations, titleOf } from "../state/conversations";
import { path } from "../state/router";
import { Menu } from "../ui/menu";
import { LoadFailure, LoadMore, Skeleton } from "../ui/states";

const DAY = 86_400_000;
const addressOf = (conversation: Conversation) => `/c/${conversation.id}/`;

function period(time: string): string {
  const days = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / DAY);
  if (days < 2) return days < 1 ? "Today" : "Yesterday";
  if (days < 8) return "Last 7 days";
  return new Date(time).toLocaleDateString("en", { month: "long", year: "numeric" });
}

function Sign({ conversation: { id, last_turn } }: { conversation: Conversation }) {
  if (last_turn?.status === "awaiting_approval")
    return <span class="pulse still waits" role="img" aria-label="Needs approval" />;
  if (isLive(last_turn)) return <span class="pulse" role="img" aria-label="Answering" />;
  return unseen.value.has(id) ? <span class="pulse still" role="img" aria-label="New answer" /> : null;
}

function Row({ conversation }: { conversation: Conversation }) {
  const title = titleOf(conversation);
  const href = addressOf(conversation);
  return (
    <li class="nav-row">
      <a class="nav-link" href={href} title={title} aria-current={path.value === href ? "page" : undefined}>
        <bdi class="clip">{title}</bdi>
        <Sign conversation={conversation} />
      </a>
      <Menu label={`Actions for ${title}`} trigger={<Ellipsis />}>
        <ConversationActions conversation={conversation} />
      </Menu>
    </li>
  );
}

/** Only the open conversation has a socket, so the list is read again on return and while others answer. */
function useFreshList(): void {
  const elsewhere = conversations.rows.value?.some(
    (row) => isLive(row.last_turn) && addressOf(row) !== path.value,
  );
  useEffect(() => {
    void conversations.refresh();
    addEventListener("focus", conversations.refresh);
    return () => removeEventListener("focus", conversations.refresh);
  }, []);
  useEffect(() => {
    if (!elsewhere) return;
    const timer = setInterval(conversations.refresh, 3000);
    return () => {
      clearInterval(timer);
      // A title follows the end of a first turn by a moment.
      setTimeout(conversations.refresh, 3000);
    };
  }, [elsewhere]);
}

export function ConversationList() {
  useFreshList();
  const [rows, next, error] = [conversations.rows.value, conversations.next.value, conversations.error.value];
  if (!rows) return error ? <LoadFailure error={error} retry={conversations.refresh} /> : <Skeleton />;
  if (!rows.length) return <p class="hint nav-empty">Your chats will be listed here.</p>;
  const pinned = conversations.pinned.rows.value ?? [];
  const groups = new Map<string, Conversation[]>(pinned.length ? [["Pinned", pinned]] : []);
  for (const row of rows.filter((each) => !each.pinned)) {
    const name = period(row.updated_at);
    groups.set(name, [...(groups.get(name) ?? []), row]);
  }
  return (
    <>
      {[...groups].map(([name, members]) => (
        <div key={name}>
          <h2 class="nav-heading">{name}</h2>
          <ul>
            {members.map((row) => (
              <Row key={row.id} conversation={row} />
            ))}
          </ul>
        </div>
      ))}
      {next && (
        <LoadMore key={next} load={conversations.loadMore}>
          Show older chats
        </LoadMore>
      )}
    </>
  );
}
