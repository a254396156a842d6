"""A program that calls its own model: appending, the next request, and summaries that it writes."""

import pytest

from tests.chat.core.histories import FORGETFUL
from tests.chat.core.test_gates import BAD

BETTER = FORGETFUL.replace("Keep helping.", "Describe the walk.")


def test_an_exchange_with_tools_comes_back_as_the_next_request(offline):
    call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": '{"z": 1, "a": 2}'}}
    offline.add(" User ", "Look")
    answer = offline.add("assistant", None, tool_calls=[call])
    offline.add("tool", "Seen", tool_call_id="c1")

    assert answer["tool_calls"] == [{"id": "c1", "name": "look", "arguments": {"z": 1, "a": 2}}]
    assert offline.get("request/")["messages"] == [
        {"role": "user", "content": "Look"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "Seen", "tool_call_id": "c1"},
    ]
    assert "tool_call_id" in offline.refusal("messages/", role="tool", tool_call_id="c1")[1]["fields"]


def test_a_message_that_could_not_be_sent_is_refused(offline):
    for body in (
        {"role": "system", "content": "Hi"},
        {"role": "user", "content": " "},
        {"role": "user", "content": "a\x00"},
        {"role": "user", "content": "Hi", "tool_calls": [{"id": "a", "name": "b"}]},
        {"role": "assistant", "tool_calls": [{"id": "a", "name": "b", "arguments": 5}]},
        {"role": "assistant", "tool_calls": ["a"]},
        {"role": "tool", "content": "Hi"},
    ):
        assert offline.refusal("messages/", **body)[0] == 400, body
    assert offline.messages() == []


def test_a_clients_summary_passes_the_same_gates(offline):
    offline.add("user", "The report is in /srv/reports/q3.csv")
    offline.fill(8)
    before = offline.get("request/")
    record = offline.post("compact/", external=True)
    commit = f"summaries/{record['id']}/commit/"
    assert "/srv/reports/q3.csv" in record["prompt"]

    for sample in BAD:
        if "source" not in sample:  # that one is bad only beside its own short source
            assert offline.api.post(commit, text=sample["text"])["status"] == "rejected"
    assert offline.get("request/") == before

    committed = offline.api.post(commit, text=FORGETFUL)
    assert (committed["status"], committed["plan"]) == ("committed", record["plan"])
    assert "/srv/reports/q3.csv" in offline.next_text()
    assert offline.api.post(commit, text=FORGETFUL) == committed
    assert offline.refusal(f"/{commit}", text=BETTER)[1]["code"] == "summary_closed"
    assert "tools" in offline.get("request/")
    assert "tools" not in offline.get("request/", recall="false")


def test_of_two_summaries_on_one_base_only_the_first_commits(offline):
    offline.fill(4)
    late = offline.post("compact/", external=True)
    offline.write_summary()

    status, error = offline.refusal(f"/summaries/{late['id']}/commit/", text=BETTER)

    assert (status, error["code"]) == (409, "summary_stale")
    assert offline.get("context/")["summary"] == FORGETFUL


def test_a_summary_is_corrected_and_rolled_back_version_by_version(offline):
    offline.fill(4)
    originals, whole = offline.messages(), offline.get("request/")
    first = offline.write_summary()

    assert offline.api.post(f"summaries/{first['id']}/correct/", text="Nope")["status"] == "rejected"
    second = offline.api.post(f"summaries/{first['id']}/correct/", text=BETTER)
    assert "Describe the walk." in offline.next_text()
    assert offline.refusal(f"/summaries/{first['id']}/rollback/")[1]["code"] == "summary_not_in_use"

    offline.api.post(f"summaries/{second['id']}/rollback/")
    assert offline.get("context/")["summary"] == FORGETFUL
    offline.api.post(f"summaries/{first['id']}/rollback/")
    assert (offline.messages(), offline.get("request/")) == (originals, whole)


@pytest.mark.parametrize("route", ["context/", "request/"])
def test_an_empty_conversation_has_a_context_and_a_request(offline, route):
    assert offline.get(route)
