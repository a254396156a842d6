"""Values that parse, but cannot be stored or sent on."""

import pytest

from chat.core.messages import Message, ToolCall
from chat.provider import Reply
from profiles.tenants.errors import Refusal
from xsession.gateway import carried_state
from xsession.gateway.anthropic import request as anthropic_request
from xsession.gateway.body import read_body


@pytest.mark.parametrize("number", ["1e999", "-1e999", "NaN", "Infinity"])
def test_a_number_that_is_not_finite_is_named_wherever_it_is(number):
    with pytest.raises(Refusal, match=f"{number} is no number"):
        read_body(b'{"metadata": {"a": [%s]}}' % number.encode())


def test_carried_reasoning_is_made_fit_to_store():
    reply = Reply(tool_calls=(ToolCall("c1", "look", "{}"),), extra={"signature": "a\0\ud800"})

    message = carried_state.unpack(Message("assistant"), carried_state.pack(reply, "mine"))

    assert message.extra == {"signature": "a\ufffd"}


def test_a_hosted_tools_type_can_go_into_a_header():
    body = {"messages": [{"role": "user", "content": "Hi"}], "tools": [{"type": "web\ud800"}]}

    assert anthropic_request.parse(body).hosted_tools == ("web\ufffd",)
