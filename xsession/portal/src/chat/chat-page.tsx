import { Ellipsis, MessageSquareOff } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { Moved } from "../archives/moved";
import { panelOpen } from "../context/memory";
import { MeterButton } from "../context/meter";
import { ContextPanel } from "../context/panel";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { navigate, path, query } from "../state/router";
import { Menu } from "../ui/menu";
import { Empty, LoadFailure, Skeleton } from "../ui/states";
import { toastError } from "../ui/toasts";
import { Composer } from "./composer";
import { ConversationActions } from "./conversation-menu";
import { ModelSwitcher, SystemPrompt } from "./options";
import { Thread } from "./thread";
import { Transcript } from "./transcript";

function Unavailable({ thread }: { thread: Thread }) {
  const error = thread.error.value;
  if (!error) return <Skeleton />;
  if (error.status !== 404) return <LoadFailure error={error} retry={() => thread.load()} />;
  return (
    <Empty icon={MessageSquareOff} title="This chat is not here">
      <p>It was deleted, or it belongs to someone else or to another team.</p>
      <a class="button primary" href="/">
        Start a new chat
      </a>
    </Empty>
  );
}

export function ChatPage({ id }: { id: string }) {
  const thread = useMemo(() => new Thread(id), [id]);
  useEffect(() => {
    const sought = query.value.get("message");
    // Taken out of the address, so that a reload does not switch versions again.
    if (sought) navigate(path.value, { replace: true });
    void (sought ? thread.show(encodeURIComponent(sought)) : thread.load());
    return () => thread.close();
  }, [thread]);

  const conversation = thread.conversation.value;
  if (!conversation || thread.error.value) {
    return (
      <>
        <TopBar title="Chat" quiet />
        <div class="column">
          <Unavailable thread={thread} />
        </div>
      </>
    );
  }
  if (conversation.status !== "active") {
    return (
      <>
        <TopBar title={titleOf(conversation)} />
        <Moved conversation={conversation} />
      </>
    );
  }
  const tools = (
    <>
      <ModelSwitcher
        chosen={conversation.profile}
        choose={(profile) => thread.change({ profile }).catch(toastError)}
      />
      <SystemPrompt
        value={conversation.system_prompt}
        save={(system_prompt) => thread.change({ system_prompt })}
      />
      <MeterButton memory={thread.memory} />
    </>
  );
  return (
    <div class="chat">
      <div class="chat-main">
        <TopBar title={titleOf(conversation)}>
          <Menu label="Chat actions" trigger={<Ellipsis />}>
            <ConversationActions conversation={conversation} />
          </Menu>
        </TopBar>
        <div class="connection" role="status">
          {thread.socket.reconnecting.value && <span>Reconnecting…</span>}
        </div>
        <Transcript thread={thread} />
        <Composer
          draft={id}
          send={thread.send}
          stop={thread.live.value ? thread.stop : undefined}
          tools={tools}
        />
      </div>
      {panelOpen.value && <ContextPanel thread={thread} />}
    </div>
  );
}
