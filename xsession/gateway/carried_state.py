"""Lets a client with no session carry a provider's signed reasoning from one step of a tool loop to the next.

It travels where the client's protocol has an opaque field. It is not secret: the client sent the request.
"""

import base64
import json
from dataclasses import replace

from chat.core.messages import Message
from chat.provider import Reply
from chat.provider.text import clean_json
from profiles.strict_input import parse_finite_json
from profiles.tenants.errors import invalid
from xsession.gateway.body import expect, member, objects, text

PREFIX = "xsession:"


def pack(reply: Reply, profile_id: str) -> str:
    """Returns the reply's provider-only fields as text; empty if the next step needs none."""
    of_calls = [dict(call.extra) for call in reply.tool_calls]
    if not (reply.tool_calls and (reply.extra or any(of_calls))):
        return ""
    state = {"profile": profile_id, "extra": reply.extra, "calls": of_calls}
    return PREFIX + base64.b64encode(json.dumps(state).encode()).decode()


def is_packed(value: object) -> bool:
    return isinstance(value, str) and value.startswith(PREFIX)


def unpack(message: Message, packed: str) -> Message:
    """Returns the message with the provider-only fields that it was answered with."""
    try:
        given = parse_finite_json(base64.b64decode(packed.removeprefix(PREFIX)))
    except ValueError:
        raise invalid("messages", "Reasoning must be sent back as the gateway gave it.") from None
    state = expect(dict, clean_json(given, ""), "reasoning")
    of_calls = dict(enumerate(objects(state.get("calls"), "reasoning")))
    return replace(
        message,
        profile=text(state.get("profile"), "reasoning"),
        extra=member(state, "extra"),
        tool_calls=tuple(replace(c, extra=of_calls.get(at, {})) for at, c in enumerate(message.tool_calls)),
    )
