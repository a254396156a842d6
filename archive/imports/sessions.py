"""Imports one logical session with its reports. What a session says here is never overwritten."""

import io
from collections.abc import Callable, Iterator
from typing import Any

from django.db import transaction

from archive.format import records
from archive.imports.account import Entry, Kind, Omitted
from archive.imports.foreign import members, parsed, text, time_of
from archive.imports.zip_members import Member
from archive.moves import rows
from chat.models import LogicalSession, SessionReport
from chat.sessions.services import create_session, update_session
from chat.sessions.values import checked, checked_id
from profiles.tenants.actor import Actor
from profiles.tenants.models import Principal

STATE = ("label", "objective", "status", "progress")
AuthorOf = Callable[[str], Principal | None]


@transaction.atomic
def store(creator: Principal, listed: dict[str, Any], entry: Entry) -> LogicalSession:
    """Makes the session, or fills in one that only a conversation has named so far."""
    key, actor = checked_id(text(listed.get("key")), field="key"), Actor(creator)
    state = checked({name: listed[name] for name in STATE if listed.get(name) is not None})
    session = LogicalSession.objects.filter(creator=creator, key=key).first()
    if session and all(getattr(session, name) == value for name, value in state.items()):
        return session
    if session and any(getattr(session, name) != getattr(LogicalSession(), name) for name in STATE):
        names = ", ".join(name for name, value in state.items() if getattr(session, name) != value)
        entry.omitted.append(Omitted(Kind.SETTING, f"The session here keeps its own {names}.", key))
        return session
    if session:
        session = update_session(actor=actor, session_id=key, changes=state)
    else:
        session = create_session(actor=actor, values={"key": key, **state})
    times = {
        name: time_of(listed.get(name)) or getattr(session, name) for name in ("created_at", "updated_at")
    }
    LogicalSession.objects.filter(pk=session.pk).update(**times)
    entry.arrived["sessions"] += 1
    return session


def store_reports(session: LogicalSession, member: Member, author_of: AuthorOf, entry: Entry) -> None:
    """Adds the reports that the session lacks. One by somebody who is not here names them as its client."""
    sized = ((report, len(report.summary)) for report in _reports(session, member, author_of, entry))
    for batch in rows.grouped(sized):
        with transaction.atomic():
            here = SessionReport.objects.filter(
                session=session, created_at__in=[each.created_at for each in batch]
            )
            known = set(here.values_list("created_at", "summary"))
            new = [report for report in batch if (report.created_at, report.summary) not in known]
            entry.arrived["reports"] += len(SessionReport.objects.bulk_create(new))


def _reports(
    session: LogicalSession, member: Member, author_of: AuthorOf, entry: Entry
) -> Iterator[SessionReport]:
    with io.TextIOWrapper(member.open(), encoding="utf-8-sig", errors="replace") as file:
        for line in filter(str.strip, iter(lambda: file.readline(records.largest_record()), "")):
            listed = members(parsed(line))
            if not (summary := text(listed.get("summary"))):
                entry.omitted.append(Omitted(Kind.SETTING, "A report that cannot be read", session.key))
                continue
            name, client = text(listed.get("author")), text(listed.get("client"))
            author = author_of(name)
            yield SessionReport(
                tenant_id=session.tenant_id,
                session=session,
                author_id=author.id if author else session.creator_id,
                client=(client if author else ", ".join(filter(None, [name, client])))[:100],
                summary=summary,
                status=text(listed.get("status"))[:32] or session.status,
                created_at=time_of(listed.get("created_at")) or session.created_at,
            )
