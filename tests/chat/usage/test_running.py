"""Usage and limits on the running product."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import Client
from tests.support.model import Say
from tests.support.waiting import free_port, wait_until


def test_a_turn_its_title_and_a_summary_are_counted(stack, model):
    api = stack.client()
    api.profile(model, input_price="2", output_price="10")
    model.always(Say("Fine.", usage=(1000, 100)))
    conversation = api.conversation()
    for _ in range(3):
        api.say(conversation, "Tell me about the weather. " * 40)
    api.post(f"conversations/{conversation}/compact/")

    def purposes():
        found = {group["id"]: group for group in api.get("usage/")["purposes"]}
        return len(found) == 3 and found

    counted = wait_until(purposes, "the title and the summary")
    assert (counted["turn"]["cost"], counted["turn"]["estimated_tokens"]) == ("0.009", 0)
    assert counted["title"]["estimated_tokens"] > 0
    assert counted["summary"]["estimated_tokens"] > 0


def test_past_the_quota_no_model_is_called_for_any_purpose(api, model):
    api.patch("quotas/tenant/", tokens=100)
    model.queue(Say("One.", usage=(70, 15)), Say(calls=[("no_such_tool", {})], usage=(20, 5)))
    conversation = api.conversation(title="Named")
    assert api.say(conversation, "First")["notices"] == []

    cut = api.say(conversation, "Second")

    assert [notice["code"] for notice in cut["notices"]] == ["quota_warning"]
    assert (cut["status"], cut["error"]["code"]) == ("failed", "quota_exceeded")
    for route in ("continue", "compact"):
        assert api.request("POST", f"conversations/{conversation}/{route}/").status_code == 429
    with api.socket(conversation) as socket:
        socket.send(type="send", content="Third")
        assert "quota_exceeded" in str(socket.until("error"))
    assert len(model.of("turn")) == 2

    api.patch("quotas/tenant/", tokens=200)
    model.queue(Say("On we go.", usage=(90, 5)))
    untitled = api.conversation()
    assert api.say(untitled, "A last word")["status"] == "completed"
    assert wait_until(lambda: api.get(f"conversations/{untitled}/")["title"], "a title") == "A last word"
    assert model.of("title") == model.of("summary") == []


@pytest.mark.scaled_out
def test_the_limits_hold_across_two_servers_and_two_workers(new_stack, model):
    stack = new_stack(XSESSION_TURNS_PER_USER="2", XSESSION_REQUESTS_PER_MINUTE="30")
    port = free_port()
    stack.spawn("second web", "serve", "--port", str(port))
    stack.spawn("second worker", "worker")
    stack.start()
    wait_until(
        lambda: stack.log().count("is serving at") == stack.log().count("worker is ready") == 2,
        "all four processes",
        timeout=120,
    )

    def on_both(client):
        return [client, Client(f"http://127.0.0.1:{port}", client.token)]

    def jobs(running):
        return stack.python(f"result = Job.objects.filter(kind='turn', lease__isnull={not running}).count()")

    clients = on_both(stack.client())
    clients[0].profile(model)
    clients[1].patch("quotas/members/", tokens=600)
    held = [Say("one two", pause_after=1, usage=(90, 10)) for _ in range(6)]
    model.queue(*held)
    conversations = [clients[0].conversation(title="Held") for _ in held]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda client, id: client.start(id, "Go"), clients * 3, conversations))
    for done in (0, 2, 4):
        model.wait_for(done + 2)
        assert (jobs(running=True), jobs(running=False), len(model.of("turn"))) == (2, 4 - done, done + 2)
        for reply in held[done : done + 2]:
            reply.release()
    wait_until(lambda: jobs(running=True) == 0, "the turns to end")

    for client in clients:
        assert client.get("usage/allowance/")["limits"][0]["used"] == "600"
        refused = client.request("POST", f"conversations/{conversations[0]}/turns/", json={"content": "More"})
        assert (refused.status_code, refused.json()["code"]) == (429, "quota_exceeded")

    hurried = on_both(stack.client()) * 20
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda client: client.request("GET", "me/").status_code, hurried))
    assert sorted(statuses) == [200] * 30 + [429] * 10
    assert "Traceback" not in stack.log()
