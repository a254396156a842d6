import pytest

from archive.moves import rows
from chat.models import Conversation, Message
from tests.chat.context.talk import Talk
from tests.support.model import Say


@pytest.fixture
def talk(team):
    return Talk.in_process(team.member)


def test_a_fork_has_the_summary_and_rules_of_its_point_and_outlives_its_source(talk):
    talk.add("user", "Never use tabs.")
    talk.add("assistant", "A pinned marmalade.", pinned=True)
    talk.fill(3)
    talk.write_summary()
    point, expected = talk.add("user", "Go on")["seq"], talk.get("request/")
    talk.add("assistant", "Later.")
    talk.add("user", "Never use semicolons.")
    talk.post("constraints/", text="Be kind.")
    talk.fill(3)
    talk.write_summary()

    early, middle, whole = talk.fork(through_seq=2), talk.fork(through_seq=point), talk.fork()

    assert whole.get("request/") == talk.get("request/")
    assert not {m["id"] for m in whole.messages()} & {m["id"] for m in talk.messages()}
    talk.api.delete(talk.route)
    assert (early.get("context/")["summary"], early.rules()) == (None, ["Never use tabs."])
    assert middle.get("request/") == expected
    assert middle.add("assistant", "Mine.")["seq"] == point + 1
    assert len(talk.api.all("conversations/", q="marmalade")) == 3


def test_a_fork_needs_a_message_that_exists(talk):
    assert talk.fork().messages() == []
    assert "through_seq" in talk.refusal("fork/", through_seq=1)[1]["fields"]


def test_a_fork_that_fails_halfway_leaves_nothing(talk, team, monkeypatch):
    talk.fill(3)
    insert = rows.insert

    def insert_and_archive(*arguments):
        insert(*arguments)
        Conversation.objects.filter(pk=talk.id).update(status="archiving")

    monkeypatch.setattr(rows, "insert", insert_and_archive)

    assert talk.refusal("fork/")[0] == 409
    with team.member.scope():
        assert (Conversation.objects.count(), Message.objects.count()) == (1, 6)


def test_a_fork_can_start_from_an_older_version_while_a_turn_runs(stack, model):
    talk, held = Talk.on(stack.client(), model), Say("one two", pause_after=1)
    model.queue(Say(calls=[("read_conversation", {"message": 1})]), "First.", held)
    talk.say("Why?")
    original = talk.messages()
    talk.api.post(f"messages/{original[0]['id']}/edit/", content="How?")
    held.wait_paused()

    older, current = talk.fork(through_seq=original[-1]["seq"]), talk.fork()

    held.release()
    assert [m["content"] for m in older.messages()] == [m["content"] for m in original]
    assert talk.api.get(f"turns/{older.messages()[0]['turn']}/")["conversation"] == older.id
    assert current.say()["status"] == "completed"
    assert current.messages()[0]["content"] == "How?"
