import { useSignal } from "@preact/signals";
import { Ellipsis, Folder, Link2, MessageSquareOff } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { WorkspaceButton, WorkspacePanel } from "../apps/workspace";
import { Moved } from "../archives/moved";
import { panelOpen } from "../context/memory";
import { MeterButton } from "../context/meter";
import { ContextPanel } from "../context/panel";
import { OfferNotice } from "../library/offer";
import { SharedChip } from "../library/share";
import { projects } from "../library/state";
import { SessionChip } from "../sessions/attach";
import { sessionUrl } from "../sessions/session";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { memberName } from "../state/members";
import { navigate, path, query } from "../state/router";
import { may, me } from "../state/session";
import { ToolsButton } from "../tools/picker";
import { AppApprovals } from "../tools/run-view";
import { useAction } from "../ui/action";
import { Menu } from "../ui/menu";
import { Empty, LoadFailure, Notice, Skeleton } from "../ui/states";
import { toastError } from "../ui/toasts";
import { ChatComposer } from "./chat-composer";
import { ConversationActions } from "./conversation-menu";
import { fork } from "./live-message";
import { MemoryMenu, ModelSwitcher, SystemPrompt } from "./options";
import { ReasoningEffort } from "./reasoning-effort";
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

function ReadingOnly({ thread, owner }: { thread: Thread; owner: string }) {
  const forking = useAction();
  const action = may("conversations:write") && (
    <button
      type="button"
      class="button small"
      aria-busy={forking.busy}
      onClick={() => forking.run(() => fork(thread).catch(toastError))}
    >
      Fork it to go on
    </button>
  );
  return (
    <div class="column reading-only">
      <Notice action={action}>
        Shared by <bdi>{memberName(owner)}</bdi>, to read and to watch.
      </Notice>
    </div>
  );
}

function ProjectChip({ id }: { id: string | null }) {
  const project = projects.rows.value?.find((each) => each.id === id);
  if (!project) return null;
  return (
    <a class="chip session-chip" href={`/projects/${id}/`} aria-label={`Project ${project.name}`}>
      <Folder />
      <bdi class="clip roomy">{project.name}</bdi>
    </a>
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
  const mine = thread.mine.value;
  const workspace = useSignal(false);
  const servers = mine ? conversation?.tool_servers.join() : "";
  useEffect(() => {
    if (servers) thread.toolkit.list().catch(toastError);
    else thread.toolkit.listings.value = [];
  }, [servers]);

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
      <ReasoningEffort
        profile={conversation.profile}
        value={conversation.reasoning_effort}
        choose={(reasoning_effort) => thread.change({ reasoning_effort }).catch(toastError)}
      />
      <SystemPrompt
        value={conversation.system_prompt}
        save={(system_prompt) => thread.change({ system_prompt })}
      />
      <MemoryMenu chosen={conversation} choose={(choice) => thread.change(choice).catch(toastError)} />
      <ToolsButton
        chosen={thread.conversation}
        choose={(choice) => thread.change(choice)}
        toolkit={thread.toolkit}
      />
      <MeterButton memory={thread.memory} />
    </>
  );
  return (
    <div class="chat">
      <div class="chat-main">
        <TopBar title={titleOf(conversation)}>
          {!mine && conversation.session_id && (
            <a
              class="chip session-chip"
              href={`/${sessionUrl(conversation.session_id)}`}
              aria-label={`Session ${conversation.session_id}`}
            >
              <Link2 />
              <span class="clip roomy">{conversation.session_id}</span>
            </a>
          )}
          {mine && (
            <>
              <ProjectChip id={conversation.project} />
              <SharedChip conversation={conversation} />
              <SessionChip conversation={conversation} />
              <WorkspaceButton thread={thread} open={workspace} />
              <Menu label="Chat actions" trigger={<Ellipsis />}>
                <ConversationActions conversation={conversation} />
              </Menu>
            </>
          )}
        </TopBar>
        <div class="connection" role="status">
          {thread.socket.reconnecting.value && <span>Reconnecting…</span>}
        </div>
        <Transcript thread={thread} />
        <OfferNotice conversation={conversation} />
        {mine || thread.writable.value ? (
          <ChatComposer thread={thread} ownersTools={tools} />
        ) : (
          conversation.offered_to !== me.value.id && (
            <ReadingOnly thread={thread} owner={conversation.owner} />
          )
        )}
      </div>
      {mine && panelOpen.value && <ContextPanel thread={thread} />}
      {workspace.value && (
        <WorkspacePanel
          key={conversation.session_id}
          thread={thread}
          close={() => (workspace.value = false)}
        />
      )}
      {mine && <AppApprovals thread={thread} />}
    </div>
  );
}
