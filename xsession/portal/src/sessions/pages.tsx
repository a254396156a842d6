import { Ellipsis, Link2, Pencil, Plus, Trash2, Users } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, RemoteStates, Session, SessionReport } from "../api/types";
import { ChatLinks } from "../library/chat-links";
import { Grantees, nameOf, teammates } from "../library/share";
import { Heading } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { useFetched } from "../state/fetched";
import { Pages } from "../state/pages";
import { navigate } from "../state/router";
import { may, me } from "../state/session";
import { useAction } from "../ui/action";
import { CopyButton } from "../ui/copy";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { capitalised, moment, plural } from "../ui/format";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";
import { Empty, Loaded, LoadFailure, Paged, Skeleton } from "../ui/states";
import { sessions, sessionUrl } from "./session";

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

function SessionForm({ session, saved }: { session?: Session; saved(session: Session): void }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const fields = Object.fromEntries(
      ["label", "objective", "status"].map((name) => [name, text(data, name)]),
    );
    saved(
      await (session
        ? api.patch<Session>(sessionUrl(session.id), fields)
        : api.post<Session>("sessions/", fields)),
    );
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Label" name="label">
        {(control) => <input {...control} dir="auto" defaultValue={session?.label} />}
      </Field>
      <Field label="Objective" name="objective">
        {(control) => <textarea {...control} rows={4} dir="auto" defaultValue={session?.objective} />}
      </Field>
      <Field label="Status" name="status" hint="A word such as active, blocked or completed.">
        {(control) => <input {...control} required defaultValue={session?.status ?? "active"} />}
      </Field>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

function SharedBy({ session }: { session: Session }) {
  const theirs = session.creator !== me.value.id;
  useEffect(() => void (theirs && !teammates.rows.value && teammates.load()), [theirs]);
  return theirs ? (
    <>
      {" · shared by "}
      <bdi>{nameOf(session.creator)}</bdi>
      {session.writable ? "" : ", to read"}
    </>
  ) : null;
}

export function SessionsPage() {
  const form = <SessionForm saved={({ id }) => navigate(`/${sessionUrl(id)}`)} />;
  const add = (
    <button type="button" class="button primary" onClick={() => openDialog("New session", form)}>
      <Plus />
      New session
    </button>
  );
  return (
    <>
      <TopBar title="Sessions" quiet />
      <div class="page scrolls">
        <div class="column">
          <Heading title="Logical sessions" action={may("conversations:write") && add}>
            Units of work that outlive any one chat. Chats, agents and API clients attach to them by id. Each
            is its creator’s until it is shared.
          </Heading>
          <Loaded from={sessions}>
            {(rows) =>
              rows.length ? (
                <ul class="card">
                  {rows.map((session) => (
                    <li key={session.creator + session.id} class="row">
                      <a class="row-text row-link" href={`/${sessionUrl(session.id)}`}>
                        <div class="row-title">
                          <bdi>{session.label || session.id}</bdi>
                          <span class="tag">{session.status}</span>
                        </div>
                        <div class="hint">
                          Changed {moment(session.updated_at)}
                          <SharedBy session={session} />
                        </div>
                      </a>
                    </li>
                  ))}
                </ul>
              ) : (
                <Empty icon={Link2} title="No sessions yet">
                  <p>Start one here, or attach one from a chat’s menu.</p>
                </Empty>
              )
            }
          </Loaded>
        </div>
      </div>
    </>
  );
}

function Details({ session, reload }: { session: Session; reload(): void }) {
  const url = sessionUrl(session.id);
  const chats = useMemo(() => new Pages<Conversation>(`${url}conversations/`), [url]);
  const reports = useMemo(() => new Pages<SessionReport>(`${url}reports/`), [url]);
  const remote = useFetched<RemoteStates>(`${url}remote/`).value?.servers ?? [];
  useEffect(() => void reports.load(), [session.updated_at]);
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
      <div class="card padded">
        <Facts of={{ status, objective, progress }} />
      </div>
      {remote.map(({ server, server_name, state, message }) => (
        <section key={server}>
          <h3 class="section-title">
            As <bdi>{server_name}</bdi> reports it
          </h3>
          <div class="card padded">{state ? <Facts of={state} /> : <p class="hint">{message}</p>}</div>
        </section>
      ))}
      <h3 class="section-title">Your chats in it</h3>
      <ChatLinks from={chats} none="None is attached." />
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
