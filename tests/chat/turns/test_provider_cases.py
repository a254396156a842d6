"""The provider cases that need no tool and no compaction, through the whole product."""

from dataclasses import asdict

import pytest

from chat.core.messages import Usage
from tests.chat.provider.test_cases import CASES, play
from tests.support.model import Fail, Say

KEY = "sk-made-up-0123456789abcdefghij"
PLAIN = [
    name
    for name, case in CASES.items()
    if case["expect"]["outcome"] in {"completed", "truncated", "failed"}
    and not name.startswith(("tools", "max-completion-tokens"))
]


@pytest.mark.one_process
@pytest.mark.parametrize("name", PLAIN)
def test_a_case_gives_its_stated_result(api, model, name):
    expect = CASES[name]["expect"]
    play(model, name)
    conversation = api.conversation(title="t")

    turn = api.say(conversation, "Hello")

    answer = next(iter(api.messages(conversation)[1:]), {"content": "", "reasoning": ""})
    assert turn["status"] == ("failed" if expect["outcome"] == "failed" else "completed")
    assert (answer["content"], answer["reasoning"]) == (expect.get("text", ""), expect.get("reasoning", ""))
    if expect["outcome"] == "failed":
        assert expect.get("error_mentions", "") in turn["error"]["message"]
    else:
        assert (turn["finish_reason"] == "length") == (expect["outcome"] == "truncated")
    if "usage" in expect:
        assert turn["usage"] == asdict(Usage(**expect["usage"]))


def test_a_key_that_the_provider_echoes_is_stored_and_shown_nowhere(api, stack, model):
    profile = api.profile(model, api_key=KEY)
    conversation = api.conversation(profile=profile["id"])
    model.queue(Fail(401, f"Incorrect key {KEY}."), Say(f"Your key is {KEY}", reasoning=KEY))
    model.queue(Fail(401, f"Incorrect key {KEY}."), purpose="models")
    with api.socket(conversation) as socket:
        socket.until("ready")
        for _ in range(2):
            api.start(conversation, "Hello")
            socket.until("turn.ended")
    probed = api.request("POST", "profiles/probe/", json={"base_url": model.url, "profile": profile["id"]})

    assert model.of("turn")[0].headers["Authorization"] == f"Bearer {KEY}"
    assert model.of("models")[0].headers["Authorization"] == f"Bearer {KEY}"
    rows = stack.python(
        f"ours = {{'tenant_id': {api.get('tenant/')['id']!r}}}\n"
        "result = str([list(m.objects.filter(**ours).values()) for m in (Profile, Entry, Turn, Message)])"
    )
    assert KEY[3:] not in str([profile, socket.frames, socket.text(), probed.text, rows, stack.log()])
    assert api.token not in rows + stack.log()
