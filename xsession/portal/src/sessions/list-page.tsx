import { Link2, Plus } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { Session } from "../api/types";
import { Heading } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { memberName } from "../state/members";
import { Pages } from "../state/pages";
import { navigate } from "../state/router";
import { may, me } from "../state/session";
import { openDialog } from "../ui/dialogs";
import { moment } from "../ui/format";
import { SearchBox, searched } from "../ui/search-box";
import { Empty, Paged } from "../ui/states";
import { sessionUrl } from "./session";
import { SessionForm } from "./session-form";

const USUAL_STATUSES = ["active", "blocked", "completed", "closed"];

export function SharedBy({ session }: { session: Session }) {
  return session.creator === me.value.id ? null : (
    <>
      {" · shared by "}
      <bdi>{memberName(session.creator)}</bdi>
      {session.writable ? "" : ", to read"}
    </>
  );
}

export function SessionsPage() {
  const [status, setStatus] = useState("");
  const filter = new URLSearchParams({ q: searched.value, status });
  const sessions = useMemo(() => new Pages<Session>(`sessions/?${filter}`), [String(filter)]);
  const statuses = new Set([
    ...USUAL_STATUSES,
    status,
    ...(sessions.rows.value ?? []).map((row) => row.status),
  ]);
  statuses.delete("");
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
          <div class="session-filters">
            <SearchBox label="Search by id, label or objective" />
            <div class="field">
              <select
                aria-label="Filter by status"
                value={status}
                onChange={(event) => setStatus(event.currentTarget.value)}
              >
                <option value="">Any status</option>
                {[...statuses].map((each) => (
                  <option key={each}>{each}</option>
                ))}
              </select>
            </div>
          </div>
          <Paged from={sessions}>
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
                          {session.label && (
                            <>
                              <code>{session.id}</code>
                              {" · "}
                            </>
                          )}
                          Changed {moment(session.updated_at)}
                          <SharedBy session={session} />
                        </div>
                      </a>
                    </li>
                  ))}
                </ul>
              ) : (
                <Empty
                  icon={Link2}
                  title={status || searched.value ? "No session matches" : "No sessions yet"}
                >
                  <p>Start one here, or attach one from a chat’s menu.</p>
                </Empty>
              )
            }
          </Paged>
        </div>
      </div>
    </>
  );
}
