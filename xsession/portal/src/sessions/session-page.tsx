import { ArchiveIcon, Ellipsis, Pencil, Trash2, Users } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type {
  ClosedSession,
  Conversation,
  RemoteStates,
  Session,
  SessionReport,
  SessionUsage,
} from "../api/types";
import { ChatLinks } from "../library/chat-links";
import { Grantees } from "../library/share";
import { Heading } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { conversations, titleOf } from "../state/conversations";
import { useFetched } from "../state/fetched";
import { memberName } from "../state/members";
import { Pages } from "../state/pages";
import { navigate } from "../state/router";
import { may, me } from "../state/session";
import { CopyButton } from "../ui/copy";
import { confirmThen, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { capitalised, moment, plural } from "../ui/format";
import { Menu, MenuItem } from "../ui/menu";
import { LoadFailure, Notice, Paged, Skeleton } from "../ui/states";
import { costText, tokensText } from "../usage/amounts";
import { SharedBy } from "./list-page";
import { sessionUrl } from "./session";
import { SessionForm } from "./session-form";

const REFRESH_MS = 5000;
const isEmpty = (value: unknown): boolean =>
  value === null || value === "" || (typeof value === "object" && Object.values(value).every(isEmpty));

function Fact({ name, value }: { name: string; value: unknown }) {
  if (typeof value === "number" && /^ts$|_at$/.test(name)) return moment(new Date(value * 1000).toString());
  if (typeof value !== "object") return <bdi class="plain">{String(value)}</bdi>;
  const facts = <Facts of={value as object} />;
  return Array.isArray(value) && value.length > 3 ? (
    <Fold label={plural(value.length, "item")}>{facts}</Fold>
  ) : (
    facts
  );
}

/** Any JSON, as nested lists of names and values. */
function Facts({ of }: { of: object }) {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => !isEmpty(value))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{Array.isArray(of) ? Number(name) + 1 : capitalised(name.replaceAll("_", " "))}</dt>
            <dd>
              <Fact name={name} value={value} />
            </dd>
          </div>
        ))}
    </dl>
  );
}

const costOf = (usage?: SessionUsage) =>
  usage && {
    cost: costText(usage, usage.currency),
    usage: `${tokensText(usage)} tokens in ${plural(usage.calls, "model call")}`,
  };

/** Says which chats a close left as they were, and why. */
function Leftovers({ closed, chats }: { closed: ClosedSession; chats: Conversation[] }) {
  return (
    <Notice tone={closed.failed.length || closed.remaining ? "warning" : "info"}>
      <p>Closed, with {plural(closed.archived.length, "chat")} archived.</p>
      {closed.failed.map(({ id, message }) => (
        <p key={id}>
          Not archived: <bdi>{titleOf(chats.find((chat) => chat.id === id) ?? { title: id })}</bdi>. {message}
        </p>
      ))}
      {closed.remaining > 0 && <p>Close it again for the other {plural(closed.remaining, "chat")}.</p>}
    </Notice>
  );
}

const aboutChat = ({ owner, status }: Conversation): string =>
  [owner !== me.value.id && memberName(owner), status !== "active" && capitalised(status)]
    .filter(Boolean)
    .join(" · ");

function Details({ session, reload }: { session: Session; reload(): void }) {
  const url = sessionUrl(session.id);
  const chats = useMemo(() => new Pages<Conversation>(`${url}conversations/`), [url]);
  const reports = useMemo(() => new Pages<SessionReport>(`${url}reports/`), [url]);
  const remote = useFetched<RemoteStates>(`${url}remote/`).value?.servers ?? [];
  useEffect(() => void reports.load(), [session.updated_at]);
  const usage = useFetched<SessionUsage>(`${url}usage/`).value;
  const [closed, setClosed] = useState<ClosedSession>();
  // The session is read every few seconds, and a chat that is on its way to the archive with it.
  useEffect(() => {
    if (chats.rows.value?.some(({ status }) => status === "archiving")) void chats.load();
  }, [session]);
  const close = () =>
    confirmThen({
      title: "Close this session?",
      text: "Your chats in it are archived. They can still be read and restored.",
      verb: "Close and archive",
      async run() {
        const outcome = await api.post<ClosedSession>(`${url}close/`);
        for (const id of outcome.archived) conversations.remove(id);
        setClosed(outcome);
        reload();
        await chats.load();
      },
    });
  const remove = () =>
    confirmThen({
      title: "Delete this session?",
      text: "Its reports are deleted. Its chats are detached, and kept.",
      verb: "Delete",
      run: () => api.delete(url).then(() => navigate("/sessions/", { replace: true })),
    });
  const share = () =>
    openDialog(
      "Share this session",
      <div class="form">
        <p class="hint">
          They can read its objective, its reports and your chats in it, and attach their own. Those who can
          write can also change it, report, and write in those chats.
        </p>
        <Grantees address={url} writable />
      </div>,
    );
  const actions = (
    <Menu label="Session actions" trigger={<Ellipsis />}>
      <MenuItem
        icon={Pencil}
        disabled={!session.writable}
        onSelect={() => openDialog("Edit session", <SessionForm session={session} saved={reload} />)}
      >
        Edit
      </MenuItem>
      <MenuItem icon={Users} disabled={session.creator !== me.value.id} onSelect={share}>
        Share
      </MenuItem>
      <MenuItem icon={ArchiveIcon} disabled={!session.writable} onSelect={close}>
        Close
      </MenuItem>
      <MenuItem icon={Trash2} danger disabled={!session.deletable} onSelect={remove}>
        Delete
      </MenuItem>
    </Menu>
  );
  const { objective, status, progress } = session;
  return (
    <>
      <Heading title={session.label || "Session"} action={may("conversations:write") && actions}>
        <code>{session.id}</code> <CopyButton label="Copy the id" text={() => session.id} />
        <SharedBy session={session} />
      </Heading>
      {closed && <Leftovers closed={closed} chats={chats.rows.value ?? []} />}
      <div class="card padded">
        <Facts of={{ status, objective, progress, ...costOf(usage) }} />
      </div>
      {remote.map(({ server, server_name, state, message }) => (
        <section key={server}>
          <h3 class="section-title">
            As <bdi>{server_name}</bdi> reports it
          </h3>
          <div class="card padded">{state ? <Facts of={state} /> : <p class="hint">{message}</p>}</div>
        </section>
      ))}
      <h3 class="section-title">Chats</h3>
      <ChatLinks from={chats} none="None is attached." detail={aboutChat} />
      <h3 class="section-title">Reports</h3>
      <Paged from={reports}>
        {(rows) =>
          rows.length ? (
            <ul class="card" aria-label="Reports">
              {rows.map((report) => (
                <li key={report.id} class="row">
                  <div class="row-text">
                    <p class="plain" dir="auto">
                      {report.summary}
                    </p>
                    <div class="hint">
                      {[report.author, report.client, moment(report.created_at), report.status]
                        .filter(Boolean)
                        .join(" · ")}
                    </div>
                  </div>
                </li>
              ))}
            </ul>
          ) : (
            <p class="hint">Nobody has reported yet. Agents report through /mcp.</p>
          )
        }
      </Paged>
    </>
  );
}

export function SessionPage({ id }: { id: string }) {
  const { value, error, retry } = useFetched<Session>(sessionUrl(id));
  useEffect(() => {
    const timer = setInterval(() => document.hidden || retry(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [retry]);
  return (
    <>
      <TopBar title="Session" quiet />
      <div class="page scrolls">
        <div class="column">
          {value ? (
            <Details session={value} reload={retry} />
          ) : error ? (
            <LoadFailure error={error} retry={retry} />
          ) : (
            <Skeleton />
          )}
        </div>
      </div>
    </>
  );
}
