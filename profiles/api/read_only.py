"""Tells an object that is sent back as it was read from an attempt to set what cannot be set."""

from collections.abc import Mapping
from typing import Any

from django.utils.dateparse import parse_datetime

from profiles.strict_input import refuse

CHANGE_BY_THEMSELVES = {
    "updated_at",
    "last_used_at",
    "event_seq",
    "head",
    "last_turn",
    "several_authors",
    "offered_to",
    "observed_window",
    "edited",
    "replaces",
    "editable",
    "deletable",
    "member_count",
    "connected",
    "has_api_key",
    "has_token",
    "has_client_secret",
}
"""The server may have changed these between a client's read and its write."""


def refuse_changes(sent: Mapping[str, Any], current: Mapping[str, Any]) -> None:
    """Refuses the read-only fields of an update whose values the object neither has nor may have had."""
    passing: set[str] = set()
    if any(name in sent and _same(sent[name], current.get(name)) for name in ("id", "created_at")):
        # It was read, here or by a route that shows more of it.
        passing = CHANGE_BY_THEMSELVES | (sent.keys() - current.keys())
        if "event_seq" in sent and sent["event_seq"] == current.get("event_seq"):
            passing -= {"head"}
        if sent.get("partial"):
            passing |= {"partial", "content", "reasoning", "tool_calls", "model"}
    elif "id" not in current:
        passing = CHANGE_BY_THEMSELVES
    refuse(
        (name, "It is read-only, and this is not its value. Leave it out, or read the object again.")
        for name, value in sent.items()
        if name not in passing and not (name in current and _same(value, current[name]))
    )


def refuse_unless_copied(sent: Mapping[str, Any]) -> None:
    """Refuses the read-only fields of a new object, unless it is the copy of one that was read."""
    if "created_at" not in sent or len(sent) == 1:
        refuse(
            (name, "The server sets it. Leave it out.") for name, value in sent.items() if value is not None
        )


def _same(sent: Any, current: Any) -> bool:
    if sent == current:
        return True
    # A typed client writes a time back in its own way, and JavaScript drops the microseconds.
    try:
        ours, theirs = parse_datetime(current), parse_datetime(sent)
        return bool(ours and theirs and abs((ours - theirs).total_seconds()) < 1)
    except (TypeError, ValueError):
        return False
