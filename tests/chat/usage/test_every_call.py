"""A model call is metered however it ends, and someone who is removed makes no more."""

import pytest

from tests.support.model import Fail, Say
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until


def total(api):
    return api.get("usage/")["total"]


def test_the_row_is_there_before_the_answer_and_is_settled_when_the_conversation_is_deleted(api, model):
    chat = api.conversation(title="Gone")
    model.queue(Say("one two three four", pause_after=3))
    with api.socket(chat) as socket:
        api.start(chat, "Count")
        socket.until_text("three")
        during = total(api)
        api.delete(f"conversations/{chat}/")

    assert (during["calls"], during["completion_tokens"]) == (1, 0)
    assert during["prompt_tokens"] > 0
    wait_until(lambda: total(api)["completion_tokens"] >= 3, "the call to be settled")
    assert total(api)["calls"] == 1


def test_a_call_that_the_provider_turns_away_costs_nothing(api, model):
    model.queue(Fail(401))

    assert api.say(api.conversation(title="Refused"), "Hello")["status"] == "failed"

    assert (total(api)["calls"], total(api)["prompt_tokens"], total(api)["completion_tokens"]) == (1, 0, 0)


@pytest.mark.parametrize("protocol", ["chat", "responses", "anthropic"])
def test_the_text_of_an_answer_that_breaks_off_is_counted_as_an_estimate(api, model, protocol):
    profile = api.profile(model, protocol=protocol)["id"]
    model.queue(Say("word " * 50, usage=(900, 50), cut=True))

    assert api.say(api.conversation(title="Cut", profile=profile), "Hello")["status"] == "failed"

    counted = total(api)
    assert counted["completion_tokens"] >= 50
    assert counted["estimated_tokens"] == counted["prompt_tokens"] + counted["completion_tokens"]


@pytest.mark.parametrize("change", ["remove", "demote"])
def test_the_turns_and_calls_of_someone_who_may_no_longer_chat_end(stack, api, model, change):
    api.profile(model, shared=True)
    member = stack.client("member", tenant=api.tenant)
    with CountingServer() as server:
        server.offer("send")
        asking = Tooled(member, model, server, approval="ask")
        parked, from_app = asking.waiting(asking.start("send")), asking.from_app("send")
        model.queue(Say("Counting: ", forever=True))
        running = member.start(member.conversation(title="Long"), "Count")
        stream = model.wait_for(2)
        path = f"members/{next(row['id'] for row in api.all('members/') if row['email'] == member.email)}/"

        api.delete(path) if change == "remove" else api.patch(path, role="auditor")

        stream.wait_disconnected()
        turns = f"Turn.objects.filter(pk__in={[parked['id'], running['id']]!r})"
        wait_until(
            lambda: stack.python(f"result = {turns}.filter(status='stopped').count()") == 2, "both to stop"
        )
        assert stack.python(f"result = ToolRun.objects.get(pk={from_app['id']!r}).status") == "not_run"
        assert server.count("send") == 0
