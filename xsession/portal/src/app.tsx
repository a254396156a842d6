import { render, type VNode } from "preact";
import { boot } from "./api/boot";
import { ArchivesPage } from "./archives/list-page";
import { ArchiveReader } from "./archives/reader-page";
import { ChatPage } from "./chat/chat-page";
import { NewChat } from "./chat/new-chat";
import { InboxPage } from "./inbox/inbox-page";
import { followInbox } from "./inbox/unread";
import { ChatsPage } from "./library/chats-page";
import { ProjectPage } from "./library/project-page";
import { prompts } from "./library/state";
import { SearchPage } from "./search/search-page";
import { SessionsPage } from "./sessions/list-page";
import { SessionPage } from "./sessions/session-page";
import { SETTINGS, SettingsPage } from "./settings/settings-page";
import { Shell } from "./shell/shell";
import { profiles } from "./state/profiles";
import { path, startRouter } from "./state/router";
import { loadMe } from "./state/session";
import { ApprovalsPage } from "./tools/approvals-page";
import { actOnce } from "./ui/act-once";
import { LoadFailure } from "./ui/states";
import { toast } from "./ui/toasts";

/** The page at an address. urls.py serves the shell at the same addresses. */
function pageAt(address: string): VNode | undefined {
  const section = SETTINGS.find(({ href }) => href === address);
  if (section) return <SettingsPage section={section} />;
  if (address === "/inbox/") return <InboxPage />;
  if (address === "/archives/") return <ArchivesPage />;
  const archive = address.match(/^\/archives\/([0-9a-f-]{36})\/$/)?.[1];
  if (archive) return <ArchiveReader key={archive} id={archive} />;
  if (!boot.chat) return undefined;
  if (address === "/search/") return <SearchPage />;
  if (address === "/chats/" || address === "/shared/") return <ChatsPage address={address} />;
  if (address === "/approvals/") return <ApprovalsPage />;
  if (address === "/sessions/") return <SessionsPage />;
  const session = address.match(/^\/sessions\/([^/]+)\/$/)?.[1];
  if (session) return <SessionPage key={session} id={decodeURIComponent(session)} />;
  const project = address.match(/^\/projects\/([0-9a-f-]{36})\/$/)?.[1];
  if (project) return <ProjectPage key={project} id={project} />;
  const id = address.match(/^\/c\/([0-9a-f-]{36})\/$/)?.[1];
  if (id) return <ChatPage key={id} id={id} />;
  return address === "/" ? <NewChat /> : undefined;
}

const App = () => <Shell>{pageAt(path.value)}</Shell>;

const root = document.getElementById("app") as HTMLElement;
actOnce();
startRouter((address) => pageAt(address) !== undefined);
if (boot.chat) void Promise.all([profiles.load(), prompts.load()]);
followInbox();
if (boot.news) toast(boot.news);
loadMe().then(
  () => render(<App />, root),
  (error) =>
    render(
      <main class="gate">
        <LoadFailure error={error} retry={() => location.reload()} />
      </main>,
      root,
    ),
);
