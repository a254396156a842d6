"""The frames that a client sends: each does what its REST route does."""

from typing import Any
from uuid import UUID

from rest_framework.serializers import Serializer

from chat.api.serializers.conversations import NewTurnSerializer
from chat.api.serializers.tool_calls import DecisionFrameSerializer
from chat.conversations.access import may_write, readable_conversation
from chat.turns.approvals import decide
from chat.turns.start import start_turn
from chat.turns.stop import stop_turn
from profiles.strict_input import parse_json, refuse_unknown, refuse_unknown_fields
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.scopes import Scope


def read(frame: str | bytes) -> dict[str, Any]:
    try:
        command = parse_json(frame)
    except ValueError:
        raise Refusal("parse_error", "A frame must be a JSON object.") from None
    return command if isinstance(command, dict) else {}


def run(actor: Actor, conversation_id: UUID, command: dict[str, Any]) -> None:
    kind = command.get("type")
    if kind == "send":
        turn = _parsed(NewTurnSerializer(data=command), "idempotency_key")
        key = str(command.get("idempotency_key") or "")
        start_turn(actor=actor, conversation_id=conversation_id, idempotency_key=key, **turn)
    elif kind == "stop":
        actor.require(Scope.CONVERSATIONS_WRITE)
        refuse_unknown(command, ["type"])
        conversation = readable_conversation(actor=actor, conversation_id=conversation_id)
        if not may_write(actor.principal.id, conversation):
            raise not_found("conversation")
        if conversation.last_turn_id:
            stop_turn(actor=actor, turn_id=conversation.last_turn_id)
    elif kind in ("approve", "deny"):
        decision = _parsed(DecisionFrameSerializer(data=command))
        decide(actor=actor, conversation_id=conversation_id, approve=kind == "approve", **decision)
    else:
        raise invalid("type", 'The type must be "send", "stop", "approve" or "deny".')


def _parsed(form: Serializer[Any], *besides: str) -> dict[str, Any]:
    refuse_unknown_fields(form, form.initial_data, besides=("type", *besides))
    if not form.is_valid():
        field, problems = next(iter(form.errors.items()))
        raise invalid(field, f"{field}: {problems[0]}")
    return dict(form.validated_data)
