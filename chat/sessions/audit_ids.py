"""Finds a session in the audit log by the id that its users know. The log never holds that id."""

import hashlib

from chat.models import LogicalSession
from chat.sessions.values import tidy_id
from profiles.audit.models import Entry
from profiles.tenants import audit_trail


def digest_of(key: str) -> str:
    """What the row of a session's deletion keeps, so that the session can still be found."""
    return hashlib.sha256(key.encode()).hexdigest()


def rows_named(session_id: str) -> set[str]:
    """The row ids of every session in the tenant that has this id, or had it until it was deleted."""
    if not (key := tidy_id(session_id)):
        return set()
    deleted = Entry.objects.filter(action="session.deleted", details__contains=digest_of(key))
    live = LogicalSession.objects.filter(key=key)
    return {*map(str, live.values_list("pk", flat=True)), *deleted.values_list("object_id", flat=True)}


audit_trail.ALIASES.append(rows_named)
