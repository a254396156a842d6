"""Calls with no session are recorded under a hold, or if the tenant asks."""

import json

import pytest

from tests.support.model import Say
from tests.support.waiting import wait_until
from tests.xsession.gateway.talking import WEATHER, ask, user


def records(api, stack):
    return stack.python(
        f"""
from archive.retention.models import GatewayRecord
from chat.files.blobs import read_text
from profiles.tenants.scoping import tenant_scope
from uuid import UUID
with tenant_scope(UUID({api.get("tenant/")["id"]!r})):
    result = [
        dict(request=read_text(r.original, ""), text=read_text(r.extracted, ""), answer=r.content,
             calls=[call["name"] for call in r.tool_calls], outcome=r.outcome, for_hold=r.for_hold)
        for r in GatewayRecord.objects.order_by("created_at")
    ]
"""
    )


@pytest.mark.parametrize("by_hold", [True, False])
def test_a_call_is_recorded_only_while_it_is_asked_for(api, stack, plain, model, by_hold):
    ask(plain, user("Before"))
    if by_hold:
        api.post("holds/", reason="Case 7", member=api.get("me/")["id"])
    else:
        api.patch("tenant/", record_gateway=True)
    model.queue(Say("Let me look.", calls=[("weather", {"city": "Oslo"}, "c1")]))
    server = {"mcp_servers": [{"name": "notes", "authorization_token": "secret-token"}]}

    ask(plain, user("Tromsø?"), stream=by_hold, tools=[WEATHER], extra_body=server)

    [record] = records(api, stack)
    request = json.loads(record.pop("request"))
    assert (request["messages"], request["mcp_servers"]) == ([user("Tromsø?")], [{"name": "notes"}])
    answer = {"answer": "Let me look.", "calls": ["weather"], "outcome": "tool_calls"}
    assert record == {"text": "[user]\nTromsø?", "for_hold": by_hold, **answer}
    # A member can see the setting, but not that there is a hold.
    assert stack.client("member", tenant=api.tenant).get("tenant/")["record_gateway"] is not by_hold


def test_the_answer_so_far_is_recorded_when_the_client_leaves(api, stack, plain, model):
    api.patch("tenant/", record_gateway=True)
    model.queue(reply := Say("One two three", pause_after=1))
    name = plain.models.list().data[0].id

    with plain.chat.completions.create(model=name, messages=[user("Count")], stream=True) as stream:
        first = next(text for chunk in stream if (text := chunk.choices[0].delta.content))
        assert [each["outcome"] for each in records(api, stack)] == [""]

    wait_until(lambda: records(api, stack)[0]["outcome"] == "disconnected")
    reply.release()
    assert records(api, stack)[0]["answer"] == first


def test_texts_to_embed_are_recorded(api, stack, plain, model):
    api.patch("tenant/", record_gateway=True)
    api.profile(model, name="vectors", kind="embedding")

    plain.embeddings.create(model="vectors", input=["One", "Two"])

    assert [(each["text"], each["outcome"]) for each in records(api, stack)] == [("One\n\nTwo", "stop")]
