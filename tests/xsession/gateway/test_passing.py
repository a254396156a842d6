import openai
import pytest

from tests.support.model import Fail, Say
from tests.support.waiting import wait_until
from tests.xsession.gateway.talking import WEATHER, ask, said, user

pytestmark = pytest.mark.one_process

BOTH = pytest.mark.parametrize("stream", [False, True])


def tokens_used(api, stack):
    calls = f"ModelCall.objects.filter(principal_id={api.get('me/')['id']!r})"
    return stack.python(
        f"result = list({calls}.values_list('prompt_tokens', 'completion_tokens', 'estimated'))"
    )


@BOTH
def test_a_request_passes_through_metered_and_unstored(api, stack, plain, model, stream):
    api.patch(
        f"profiles/{api.all('profiles/')[0]['id']}/",
        api_key="sk-provider-secret",
        temperature=1.5,
        extra_fields={"top_k": 3},
    )
    picture = {"type": "image_url", "image_url": {"url": "https://pictures.test/a.png"}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        user([{"type": "text", "text": "Oslo?"}, picture]),
    ]
    model.queue(
        Say("Let me look.", reasoning="Hmm.", calls=[("weather", {"city": "Oslo"}, "c1")], usage=(12, 5))
    )

    answer = ask(plain, *messages, stream=stream, tools=[WEATHER], temperature=0.2, seed=7, max_tokens=50)

    [sent], [call] = model.requests, answer.choices[0].message.tool_calls
    wanted = {
        "model": "scripted",
        "messages": messages,
        "tools": [WEATHER],
        "temperature": 0.2,
        "seed": 7,
        "top_k": 3,
        "max_tokens": 50,
    }
    assert wanted.items() <= sent.body.items()
    assert sent.headers["Authorization"] == "Bearer sk-provider-secret"
    assert (said(answer), answer.choices[0].finish_reason) == ("Let me look.", "tool_calls")
    assert (call.id, call.function.name, call.function.arguments) == ("c1", "weather", '{"city": "Oslo"}')
    assert answer.choices[0].message.reasoning_content == "Hmm."
    assert answer.usage.total_tokens == 17
    assert tokens_used(api, stack) == [[12, 5, False]]
    assert api.all("conversations/") == []


def test_models_are_the_profiles(plain):
    assert [each.id for each in plain.models.list()] == ["Scripted"]
    assert plain.models.retrieve("Scripted").id == "Scripted"
    assert ask(plain, user("Hi"), model=" scripted ").model == "scripted"


@BOTH
@pytest.mark.parametrize("session", ["", "job-1"])
def test_failures_have_openais_shapes(api, plain, model, stream, session):
    api.patch(f"profiles/{api.all('profiles/')[0]['id']}/", api_key="sk-provider-secret")
    client = plain.with_options(default_headers={"X-Session-Id": session})

    hello = [user("Hi")]

    def failure(client=client, messages=hello, **options):
        with pytest.raises(openai.APIStatusError) as caught:
            ask(client, *messages, stream=stream, **options)
        assert "provider-secret" not in caught.value.response.text
        return caught.value.status_code, caught.value.code

    assert failure(client.with_options(api_key="wrong")) == (401, "invalid_api_key")
    assert failure(model="none") == (404, "model_not_found")
    assert failure(n=2) == failure(messages=[]) == failure(messages=[{"role": "poet"}]) == (400, "invalid")
    model.queue(Fail(401, "Bad key sk-provider-secret"), Fail(400, "temperature is too high"))
    assert failure() == (502, "authentication_failed")
    assert failure() == (400, "request_rejected")
    api.patch("quotas/tenant/", tokens=0)
    assert failure() == (429, "insufficient_quota")


def test_a_stream_that_is_cut_ends_in_an_error(plain, model):
    model.queue(Say("one two", cut=True, pace=0.05))
    with (
        pytest.raises(openai.APIError),
        plain.chat.completions.create(model="Scripted", messages=[user("Hi")], stream=True) as chunks,
    ):
        list(chunks)


def test_a_client_that_leaves_ends_the_call_and_is_still_metered(api, stack, plain, model):
    model.queue(Say("Counting: ", forever=True))
    with plain.chat.completions.create(model="Scripted", messages=[user("Count")], stream=True) as chunks:
        next(chunks)
    model.wait_for().wait_disconnected()
    [(_, completion, estimated)] = wait_until(lambda: tokens_used(api, stack))
    assert (completion > 0, estimated) == (True, True)
