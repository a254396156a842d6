"""The three lines, and the summariser's job, on the running product."""

import pytest

from tests.chat.context.talk import LIMIT, Talk, prose
from tests.support.model import SUMMARY, Fail, Say
from tests.support.waiting import wait_until

RULE = "We don't use Docker here."


def statuses(talk):
    return [summary["status"] for summary in talk.settled()]


def final_statuses(talk):
    """For a summary that is due at once: it is prepared in one write, and committed in the next."""
    wait_until(lambda: "prepared" not in statuses(talk), "the summary to be committed")
    return statuses(talk)


def test_a_summary_is_prepared_at_75_percent_and_committed_at_80(talk, model):
    talk.fill_to(0.72)
    talk.say()
    assert (statuses(talk), talk.get("context/")["level"]) == ([], "green")

    talk.fill_to(0.76)
    talk.say()
    assert statuses(talk) == ["prepared"]
    context = talk.get("context/")
    assert (context["summary"], context["level"]) == (None, "yellow")

    before = talk.messages()
    with talk.api.socket(talk.id) as socket:
        socket.until("ready")
        talk.say(prose(300))
        committed = socket.until("summary.committed")["data"]
    assert all(gate["passed"] for gate in committed["gates"])
    assert SUMMARY.strip() in model.of("turn")[-1].messages[0]["content"]
    assert talk.get("context/")["pressure"] < 0.5
    assert talk.messages()[: len(before)] == before
    [asked] = model.of("summary")
    assert "tools" not in asked.body
    assert asked.body["max_tokens"]


def test_nobody_waits_for_a_summary_below_95_percent(talk, model):
    slow = Say(SUMMARY, pause_after=1)
    model.queue(slow, purpose="summary")
    talk.fill_to(0.82)
    talk.say()
    slow.wait_paused()

    assert talk.say()["status"] == "completed"

    slow.release()
    assert final_statuses(talk) == ["committed"]


def test_at_95_percent_the_turn_compacts_first_and_keeps_rules_pins_and_facts(talk, model):
    talk.add("user", f"{RULE} The ticket is BILL-4821.")
    talk.add("assistant", "The gate code is swordfish.", pinned=True)
    talk.fill_to(0.96)

    turn = talk.say()

    assert (turn["status"], turn["notices"]) == ("completed", [])
    assert [request.purpose for request in model.requests][-2:] == ["summary", "turn"]
    memory = model.of("turn")[0].messages[0]
    assert memory["role"] == "user"
    assert all(kept in memory["content"] for kept in (RULE, "BILL-4821", "The gate code is swordfish."))


def test_stop_ends_a_turn_that_waits_for_a_summary(talk, model):
    slow = Say(SUMMARY, pause_after=1)
    model.queue(slow, purpose="summary")
    talk.fill_to(0.96)
    turn = talk.api.start(talk.id, "Go on")
    slow.wait_paused()

    talk.api.post(f"turns/{turn['id']}/stop/")

    assert talk.api.ended(turn)["status"] == "stopped"
    slow.release()
    assert (final_statuses(talk), model.of("turn")) == (["committed"], [])


@pytest.mark.parametrize(("reply", "status"), [("I'm sorry, I can't.", "rejected"), (Fail(503), "failed")])
def test_a_failing_summariser_backs_off_and_the_turns_go_on(talk, model, reply, status):
    model.always(reply, purpose="summary")
    talk.add("user", RULE)
    talk.fill(9, 700)

    for _ in range(5):
        calls = len(model.of("summary"))
        turn = talk.say()
        talk.settled()
        assert len(model.of("summary")) - calls <= 1
        assert turn["status"] == "completed"
        assert [notice["code"] for notice in turn["notices"]] == ["messages_left_out"]

    assert statuses(talk) == [status] * 3
    system, memory, *_ = model.of("turn")[-1].messages
    assert RULE in memory["content"]
    assert "were left out" in system["content"]
    model.always(SUMMARY, purpose="summary")
    assert talk.compact()["status"] == "committed"
    assert talk.say()["notices"] == []


def test_after_three_failures_no_turn_waits_for_the_summariser(talk, model):
    slow = Say(SUMMARY, pause_after=1)
    model.queue(*["I'm sorry, I can't."] * 3, slow, purpose="summary")
    talk.fill(3)
    assert [talk.compact()["status"] for _ in range(3)] == ["rejected"] * 3
    talk.fill(4, 1500)

    assert talk.say()["status"] == "completed"

    slow.release()
    assert final_statuses(talk)[-1] == "committed"


def test_a_long_history_is_folded_in_pieces_and_the_first_failure_stops_it(talk, model):
    talk.fill(8, 2000)
    model.queue(SUMMARY, "Sure! Here you go.", "Here you go again.", purpose="summary")

    rejected = talk.compact()

    assert (rejected["status"], len(model.of("summary"))) == ("rejected", 3)
    assert not next(gate for gate in rejected["gates"] if gate["name"] == "sections")["passed"]
    assert talk.get("context/")["summary"] is None
    assert talk.compact()["plan"]["through_seq"] == 14
    assert len(model.of("summary")) > 5


def test_a_manual_compaction_holds_the_writers_slot(talk, model):
    assert talk.refusal("compact/")[1]["code"] == "nothing_to_compact"
    talk.fill(4)
    slow, answer = Say(SUMMARY, pause_after=1), Say("one two", pause_after=1)
    model.queue(slow, purpose="summary")
    model.queue(answer)

    assert talk.post("compact/")["status"] == "preparing"
    assert talk.refusal("turns/", content="Hello")[1]["code"] == "conversation_busy"
    assert talk.refusal("messages/", role="user", content="Hello")[1]["code"] == "conversation_busy"
    slow.release()
    assert final_statuses(talk) == ["committed"]

    talk.api.start(talk.id, "Hello")
    assert talk.refusal("compact/")[1]["code"] == "conversation_busy"
    answer.release()


def test_a_summary_of_a_branch_that_was_left_is_never_committed(talk, model):
    slow = Say(SUMMARY, pause_after=1)
    model.queue(slow, purpose="summary")
    talk.fill_to(0.85)
    talk.say()
    slow.wait_paused()

    talk.api.ended(talk.api.post(f"messages/{talk.messages()[0]['id']}/edit/", content="Start again"))

    model.wait_for(1, "summary").wait_disconnected()
    assert [summary["error"]["code"] for summary in talk.settled()] == ["summary_stale"]
    assert talk.get("context/")["summary"] is None


def test_moving_to_a_smaller_window_compacts_at_once(stack, model):
    talk = Talk.on(stack.client(), model, context_window=32_768)
    talk.fill(6, 1500)

    talk.api.patch(talk.route, profile=talk.api.profile(model, context_window=8192)["id"])

    assert final_statuses(talk) == ["committed"]
    assert talk.get("context/")["estimated_tokens"] < LIMIT * 0.75


def test_the_providers_count_corrects_the_estimate(talk, model):
    talk.fill(2)
    estimated = talk.get("context/")["estimated_tokens"]
    model.queue(Say("Yes.", usage=(2 * estimated, 2)))

    talk.say("And?")

    assert 2 * estimated < talk.get("context/")["estimated_tokens"] < 2.3 * estimated
    talk.api.patch(talk.route, profile=talk.api.profile(model, model="another")["id"])
    assert talk.get("context/")["correction"] == 1


@pytest.mark.one_process
def test_a_compaction_cut_by_a_crash_fails_and_changes_nothing(new_stack, model):
    stack = new_stack(XSESSION_LEASE_SECONDS="3").start()
    api = stack.client()
    manual, background = Talk.on(api, model), Talk.on(api, model)
    model.always(Say(SUMMARY, pause_after=1), purpose="summary")
    manual.fill(4)
    background.fill_to(0.85)
    manual.post("compact/")
    background.say()
    model.wait_for(2, "summary")
    before = [(talk.messages(), talk.get("request/")) for talk in (manual, background)]

    stack.kill()
    stack.start()

    for talk, was in zip((manual, background), before, strict=True):
        assert [(s["status"], s["error"]["code"]) for s in talk.settled()] == [("failed", "interrupted")]
        assert (talk.messages(), talk.get("request/")) == was
    model.always(SUMMARY, purpose="summary")
    assert manual.compact()["status"] == "committed"
