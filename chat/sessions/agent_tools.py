"""The tools for logical sessions and conversations: served at `/mcp`, and built in for a turn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from rest_framework import serializers

from chat.api.serializers.sessions import SessionReportSerializer, SessionSerializer
from chat.conversations import ledger
from chat.conversations.access import readable_conversation, shared_conversations
from chat.core.memory import quoted
from chat.core.messages import Tool
from chat.models import Conversation, LogicalSession
from chat.search.finding import hits_of, matching_pieces, pieces_with
from chat.search.query import parse
from chat.sessions import services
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


TOOLS: dict[str, AgentTool] = {}


def call(*, actor: Actor, name: str, arguments: Mapping[str, Any]) -> Values:
    """Raises `Refusal`, and then has changed nothing."""
    if name not in TOOLS:
        raise invalid("name", "There is no such tool.")
    actor.require(TOOLS[name].scope)
    given = {key: value for key, value in arguments.items() if value is not None}
    for missing in set(TOOLS[name].tool.parameters["required"]) - given.keys():
        raise invalid(missing, f"{missing} is required.")
    with transaction.atomic():
        return TOOLS[name].run(actor, given)


def _tool(scope: str, required: str = "", **properties: Any) -> Callable[[Any], None]:
    def add(run: Any) -> None:
        schema = {"type": "object", "properties": properties, "required": required.split()}
        TOOLS[run.__name__] = AgentTool(Tool(run.__name__, " ".join(run.__doc__.split()), schema), scope, run)

    return add


def _checked(form: serializers.Serializer[Any]) -> Values:
    if not form.is_valid():
        field, problems = next(iter(form.errors.items()))
        raise invalid(field, f"{field}: {problems[0]}")
    return dict(form.validated_data)


def _state(session: LogicalSession) -> Values:
    fields = {name: getattr(session, name) for name in ("label", "objective", "status", "progress")}
    return {"session_id": session.key, **fields, "updated_at": session.updated_at.isoformat()}


@_tool(Scope.CONVERSATIONS_WRITE, label=TEXT, objective=TEXT, session_id=TEXT)
def session_start(actor: Actor, given: Values) -> Values:
    """Starts a logical session: a durable unit of work that others can resume by its id.
    Leave out session_id to have one made."""
    values = _checked(SessionSerializer(data=given | {"id": given.get("session_id")}))
    return _state(services.create_session(actor=actor, values=values))


@_tool(Scope.CONVERSATIONS_READ, "session_id", session_id=TEXT)
def session_resume(actor: Actor, given: Values) -> Values:
    """Returns a session's objective and state, its latest reports, and your conversations in it."""
    session = services.access_session(actor=actor, session_id=str(given["session_id"]))
    reports = services.reports_of(session).order_by("-created_at")[:LISTED]
    attached = services.attached_conversations(actor=actor, session=session).order_by("-updated_at")
    return _state(session) | {
        "reports": [dict(SessionReportSerializer(report).data) for report in reports],
        "conversations": [{"conversation_id": str(row.id), "title": row.title} for row in attached[:LISTED]],
    }


@_tool(
    Scope.CONVERSATIONS_WRITE, "session_id summary", session_id=TEXT, summary=TEXT, status=TEXT, progress=TEXT
)
def session_report(actor: Actor, given: Values) -> Values:
    """Records what was done in a session, and what remains. A status is a word such as active,
    blocked or completed."""
    values = _checked(SessionReportSerializer(data=given))
    return _state(services.report(actor=actor, session_id=str(given["session_id"]), **values).session)


@_tool(Scope.CONVERSATIONS_READ)
def session_list(actor: Actor, given: Values) -> Values:
    """Lists the sessions that you know, most recently changed first."""
    return {
        "sessions": [_state(row) for row in services.known_sessions(actor).order_by("-updated_at")[:LISTED]]
    }


@_tool(Scope.CONVERSATIONS_READ, "query", query=TEXT)
def conversations_search(actor: Actor, given: Values) -> Values:
    """Finds messages that have all of these words, in your conversations and in those shared with you."""
    needles = parse(str(given["query"]))
    pieces = list(matching_pieces(actor=actor, needles=needles).order_by("-said_at")[:LISTED])
    shared = shared_conversations(actor)
    # The index is kept by owner.
    for owner_id in shared.values_list("owner_id", flat=True).distinct() if needles else ():
        theirs = pieces_with(owner_id, needles).filter(conversation__in=shared, message__on_path=True)
        pieces += theirs.order_by("-said_at")[:LISTED]
    newest = sorted(pieces, key=lambda piece: piece.said_at, reverse=True)[:LISTED]
    return {
        "results": [
            {
                "conversation_id": str(hit.conversation),
                "title": hit.title,
                "message": hit.seq,
                "text": hit.snippet,
            }
            for hit in hits_of(newest, needles)
        ]
    }


class _Place(serializers.Serializer[Any]):
    conversation_id = serializers.UUIDField()
    message = serializers.IntegerField(min_value=0, max_value=2**53, default=1)
    offset = serializers.IntegerField(min_value=0, max_value=2**53, default=0)


@_tool(Scope.CONVERSATIONS_READ, "conversation_id", conversation_id=TEXT, message=WHOLE, offset=WHOLE)
def conversations_read(actor: Actor, given: Values) -> Values:
    """Reads a conversation from a message number and a character offset. `next` says where to go on."""
    place = _checked(_Place(data=given))
    conversation = readable_conversation(actor=actor, conversation_id=place["conversation_id"])
    if conversation.status != Conversation.Status.ACTIVE:
        raise invalid("conversation_id", "This conversation is archived. Its owner can restore it.")
    messages: list[Values] = []
    room, following = PAGE_CHARACTERS, None
    for row in ledger.path(conversation).filter(seq__gte=place["message"])[: PAGE_MESSAGES + 1].iterator(5):
        offset = place["offset"] if row.seq == place["message"] else 0
        text = quoted(ledger.to_core(row)).partition(": ")[2][offset:]
        shown = text[: room if len(messages) < PAGE_MESSAGES else 0]
        room -= len(shown)
        if shown:
            messages.append({"message": row.seq, "role": row.role, "text": shown})
        if len(shown) < len(text):
            following = {"message": row.seq, "offset": offset + len(shown)}
            break
    return {"title": conversation.title, "messages": messages, "next": following}
