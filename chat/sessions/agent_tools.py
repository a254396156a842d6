"""The tools for logical sessions and conversations: served at `/mcp`, and built in for a turn."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction

from chat.conversations import ledger, readers
from chat.conversations.access import readable_conversation
from chat.core.memory import quoted
from chat.core.messages import Tool
from chat.models import Conversation, LogicalSession, SessionReport
from chat.search.finding import own_and_shared
from chat.sessions import services
from chat.sessions.values import checked_id
from profiles.strict_input import refuse_unknown
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid
from profiles.tenants.scopes import Scope

Values = dict[str, Any]

LISTED = 20
PAGE_MESSAGES, PAGE_CHARACTERS = 50, 12_000
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


@dataclass(frozen=True)
class AgentTool:
    tool: Tool
    scope: str
    run: Callable[[Actor, Values], Values]

    @property
    def writes(self) -> bool:
        return self.scope == Scope.CONVERSATIONS_WRITE


TOOLS: dict[str, AgentTool] = {}


def call(*, actor: Actor, name: str, arguments: Mapping[str, Any]) -> Values:
    """Raises `Refusal`, and then has changed nothing."""
    if name not in TOOLS:
        raise invalid("name", "There is no such tool.")
    actor.require(TOOLS[name].scope)
    given = {key: value for key, value in arguments.items() if value is not None}
    refuse_unknown(given, TOOLS[name].tool.parameters["properties"], kind="argument")
    for missing in set(TOOLS[name].tool.parameters["required"]) - given.keys():
        raise invalid(missing, f"{missing} is required.")
    # A tool that only reads must not hold the write lock while it searches.
    with transaction.atomic() if TOOLS[name].writes else nullcontext():
        return TOOLS[name].run(actor, given)


def _tool(scope: str, required: str = "", **properties: Any) -> Callable[[Any], None]:
    def add(run: Any) -> None:
        schema = {"type": "object", "properties": properties, "required": required.split()}
        TOOLS[run.__name__] = AgentTool(Tool(run.__name__, " ".join(run.__doc__.split()), schema), scope, run)

    return add


def _state(session: LogicalSession) -> Values:
    fields = {name: getattr(session, name) for name in ("label", "objective", "status", "progress")}
    return {"session_id": session.key, **fields, "updated_at": session.updated_at.isoformat()}


def _report(report: SessionReport) -> Values:
    fields = {name: str(getattr(report, name)) for name in ("id", "summary", "status", "author", "client")}
    return fields | {"created_at": report.created_at.isoformat().replace("+00:00", "Z")}


@_tool(Scope.CONVERSATIONS_WRITE, label=TEXT, objective=TEXT, session_id=TEXT)
def session_start(actor: Actor, given: Values) -> Values:
    """Starts a logical session: a durable unit of work that you can resume by its id.
    Leave out session_id to have one made."""
    if named := str(given.pop("session_id", "")).strip():
        given["key"] = checked_id(named, field="session_id")
    return _state(services.create_session(actor=actor, values=given))


@_tool(Scope.CONVERSATIONS_READ, "session_id", session_id=TEXT)
def session_resume(actor: Actor, given: Values) -> Values:
    """Returns a session's objective and state, its latest reports, and your conversations in it."""
    session = services.access_session(actor=actor, session_id=str(given["session_id"]))
    reports = services.reports_of(session).order_by("-created_at")[:LISTED]
    attached = services.attached_conversations(actor=actor, session=session).order_by("-updated_at")
    return _state(session) | {
        "reports": [_report(report) for report in reports],
        "conversations": [{"conversation_id": str(row.id), "title": row.title} for row in attached[:LISTED]],
    }


@_tool(
    Scope.CONVERSATIONS_WRITE, "session_id summary", session_id=TEXT, summary=TEXT, status=TEXT, progress=TEXT
)
def session_report(actor: Actor, given: Values) -> Values:
    """Records what was done in a session, and what remains. A status is a word such as active,
    blocked or completed."""
    return _state(services.report(actor=actor, session_id=str(given.pop("session_id")), **given).session)


@_tool(Scope.CONVERSATIONS_READ)
def session_list(actor: Actor, given: Values) -> Values:
    """Lists the sessions that you know, most recently changed first."""
    return {
        "sessions": [_state(row) for row in services.known_sessions(actor).order_by("-updated_at")[:LISTED]]
    }


@_tool(Scope.CONVERSATIONS_READ, "query", query=TEXT)
def conversations_search(actor: Actor, given: Values) -> Values:
    """Finds messages that have all of these words, best first, in your conversations and those shared
    with you."""
    return {
        "results": [
            {
                "conversation_id": str(hit.conversation),
                "title": hit.title,
                "message": hit.seq,
                "text": hit.snippet,
            }
            for hit in own_and_shared(actor=actor, query=str(given["query"]), most=LISTED)
        ]
    }


def _number(given: Values, name: str, default: int) -> int:
    text = str(given.get(name, default)).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) < 16):
        raise invalid(name, f"{name} must be a whole number.")
    return int(text)


def _conversation_id(given: Values) -> UUID:
    try:
        return UUID(str(given["conversation_id"]).strip())
    except ValueError:
        raise invalid("conversation_id", "conversation_id must be a conversation's id.") from None


@_tool(Scope.CONVERSATIONS_READ, "conversation_id", conversation_id=TEXT, message=WHOLE, offset=WHOLE)
def conversations_read(actor: Actor, given: Values) -> Values:
    """Reads a conversation from a message number and a character offset. `next` says where to go on."""
    place = {"message": _number(given, "message", 1), "offset": _number(given, "offset", 0)}
    conversation = readable_conversation(actor=actor, conversation_id=_conversation_id(given))
    seen = readers.seen_by(actor.principal.id, conversation)
    if conversation.status != Conversation.Status.ACTIVE:
        raise invalid("conversation_id", "This conversation is archived. Its owner can restore it.")
    messages: list[Values] = []
    room, following = PAGE_CHARACTERS, None
    for row in ledger.path(conversation).filter(seq__gte=place["message"])[: PAGE_MESSAGES + 1].iterator(5):
        offset = place["offset"] if row.seq == place["message"] else 0
        text = quoted(ledger.to_core(seen(row))).partition(": ")[2][offset:]
        shown = text[: room if len(messages) < PAGE_MESSAGES else 0]
        room -= len(shown)
        if shown:
            messages.append({"message": row.seq, "role": row.role, "text": shown})
        if len(shown) < len(text):
            following = {"message": row.seq, "offset": offset + len(shown)}
            break
    return {"title": seen(conversation).title, "messages": messages, "next": following}
