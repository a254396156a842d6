"""The sockets' frames as a JSON Schema. What a frame carries is taken from the OpenAPI schema."""

import json
import re
from typing import Any

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
ID: Schema = {"type": "string", "format": "uuid"}
COUNT: Schema = {"type": "integer", "minimum": 0}
EVENTS = {
    "Conversation": "conversation.updated conversation.head_moved",
    "Message": "message.created message.updated",
    "Turn": "turn.started turn.awaiting_approval turn.resumed turn.ended",
    "ToolRun": "tool_call.created tool_call.decided tool_call.started tool_call.ended",
    "Summary": "summary.preparing summary.prepared summary.committed summary.rejected summary.failed "
    "summary.rolled_back",
    "Constraint": "constraint.created constraint.updated constraint.dropped",
}
"""For each object of the REST API, the events that carry it."""


def frame_schema(openapi: Schema) -> Schema:
    """A frame fits the schema as a whole. `$defs` has each socket's frames, and each direction's."""
    components = openapi["components"]["schemas"]
    events = [
        *(_frame(types, seq=COUNT, data=_ref(name)) for name, types in EVENTS.items()),
        _frame("hidden", seq=COUNT, data={"type": "object"}),
        _frame("reset", seq=COUNT),
        _frame(
            "delta", turn=ID, message=ID, field={"enum": ["content", "reasoning"]}, offset=COUNT, text=TEXT
        ),
    ]
    commands = [
        _frame("send", {"idempotency_key": TEXT, **components["NewTurnRequest"]["properties"]}, content=TEXT),
        _frame("stop"),
        _frame("approve deny", {"call": ID | {"nullable": True}, "reason": TEXT}),
    ]
    error, named = (
        _frame("error", code=TEXT, message=TEXT),
        {"required": ["conversation"], "properties": {"conversation": ID}},
    )
    of_session = [
        _ref("ConversationEvent") | named,
        _frame("session.updated", data=_ref("Session")),
        _frame("session.reported", data=_ref("SessionReport")),
        _frame("conversation.joined", conversation=ID, data=_ref("Conversation")),
        _frame("conversation.left", conversation=ID),
        _frame("ready"),
    ]
    sockets = {
        "ConversationFrame": {"oneOf": [_ref("ConversationEvent"), _frame("ready", seq=COUNT), error]},
        "ConversationCommand": {"oneOf": commands},
        "SessionFrame": {"oneOf": [*of_session, error]},
        "SessionCommand": _ref("ConversationCommand") | named,
        "InboxFrame": _frame("inbox", unread=COUNT),
    }
    defined: Schema = sockets | {"ConversationEvent": {"oneOf": events}}
    while missing := set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(defined))) - defined.keys():
        defined |= {name: components[name] for name in sorted(missing)}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "xsession's websocket frames",
        "description": "Later releases add types and fields. Pass over those that you do not know.",
        "anyOf": _from_openapi([_ref(name) for name in sockets]),
        "$defs": _from_openapi(defined),
    }


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _frame(types: str, optional: Schema | None = None, /, **required: Schema) -> Schema:
    properties = {"type": {"enum": types.split()}, **required, **(optional or {})}
    return {"type": "object", "properties": properties, "required": ["type", *required]}


def _from_openapi(value: Any) -> Any:
    """Rewrites OpenAPI 3.0's references and its `nullable`, which JSON Schema lacks."""
    if isinstance(value, list):
        return [_from_openapi(item) for item in value]
    if not isinstance(value, dict):
        return value
    schema = {name: _from_openapi(item) for name, item in value.items() if name != "nullable"}
    if "$ref" in schema:
        schema["$ref"] = schema["$ref"].replace("components/schemas", "$defs")
    return {"anyOf": [schema, {"type": "null"}]} if value.get("nullable") else schema
