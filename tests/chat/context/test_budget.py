"""Reserves, refusals with their sizes, and the rule list."""

import pytest

from tests.chat.context.talk import LIMIT, Talk, prose


def test_the_reserves_are_recommended_unless_they_are_given(team, offline):
    names = ("context_window", "output_reserve", "safety_reserve", "input_limit")
    assert [offline.get("context/")[name] for name in names] == [8192, 2048, 256, LIMIT]
    own = Talk.in_process(team.member, max_output_tokens=500, safety_reserve=0)
    assert [own.get("context/")[name] for name in names] == [8192, 500, 0, 7692]

    status, error = own.refusal(f"/profiles/{own.get()['profile']}/", "PATCH", safety_reserve=8000)
    assert (status, list(error["fields"])) == (400, ["safety_reserve"])


@pytest.mark.parametrize(("route", "body"), [("turns/", {}), ("messages/", {"role": "user"})])
def test_a_message_that_cannot_fit_is_refused_whole(offline, route, body):
    status, error = offline.refusal(route, content=prose(7000), **body)

    assert (status, error["code"]) == (413, "turn_too_large")
    assert error["limit"] < LIMIT < 7000 <= error["size"]
    assert offline.messages() == []
    largest = prose(error["limit"] - 10)
    offline.fill(3)
    offline.add("user", largest)
    assert offline.get("request/")["messages"][-1]["content"] == largest


def test_pins_and_the_system_prompt_share_a_limit(offline):
    status, error = offline.refusal("", "PATCH", system_prompt=prose(3000))
    assert (status, error["code"], error["limit"]) == (413, "system_prompt_too_large", 2355)
    assert offline.refusal("/conversations/", system_prompt=prose(3000))[0] == 413
    offline.api.patch(offline.route, system_prompt=prose(1500))

    message = offline.add("user", prose(1000))
    status, error = offline.refusal(f"/messages/{message['id']}/", "PATCH", pinned=True)

    assert (status, error["code"]) == (413, "pin_too_large")
    assert error["size"] > 1000 > error["limit"] > 800


def test_a_window_too_small_for_the_pins_says_what_to_unpin(team):
    talk, small = (
        Talk.in_process(team.member, context_window=32_768),
        team.member.profile(context_window=8192),
    )
    talk.add("user", "A short pin.", pinned=True)
    large = talk.add("assistant", prose(6000), pinned=True)

    status, error = talk.refusal("", "PATCH", profile=small["id"])

    assert (status, error["code"], error["unpin"]) == (413, "pins_too_large", [large["id"]])
    assert talk.get()["profile"] != small["id"]
    talk.api.patch(f"profiles/{talk.get()['profile']}/", context_window=8192)
    assert talk.refusal("turns/", content="Hello")[1]["unpin"] == [large["id"]]
    talk.add("assistant", "More.")
    assert "pins_too_large" in [notice["code"] for notice in talk.get("context/")["notices"]]
    talk.api.patch(f"messages/{large['id']}/", pinned=False)
    assert talk.post("turns/", content="Hello")["status"] == "queued"


def test_a_rule_is_listed_with_its_source_and_can_be_edited_and_dropped(offline):
    source = offline.add("user", "Keep it under 300 words. What is a join?")
    offline.add("assistant", "Never use tabs.")
    offline.fill(3)
    offline.write_summary()
    [rule] = offline.get("context/")["constraints"]
    assert (rule["text"], rule["message"]) == ("Keep it under 300 words.", source["id"])

    offline.api.patch(f"constraints/{rule['id']}/", text=" Keep it under 90 words. ")
    assert "- Keep it under 90 words." in offline.next_text()
    assert "- Keep it under 300" not in offline.next_text()

    offline.api.delete(f"constraints/{rule['id']}/")
    assert offline.rules() == []
    assert "90 words" not in offline.next_text()


def test_a_later_rule_that_reverses_an_earlier_one_wins(offline):
    offline.add("user", "Never use emojis.")
    offline.add("user", "Always use emojis.")

    assert offline.rules() == ["Always use emojis."]
    assert len(offline.get("constraints/")["results"]) == 2


def test_rules_that_outgrow_their_share_are_reported(offline):
    added = [offline.post("constraints/", text=f"Rule {n}: {prose(700)}")["id"] for n in range(5)]
    offline.add("user", "Hello")

    context = offline.get("context/")

    assert [rule["id"] for rule in context["constraints"]] == added
    assert len(context["constraints_left_out"]) == 1
    assert [notice["code"] for notice in context["notices"]] == ["constraints_left_out"]
    assert "More rules were set" in offline.next_text()
