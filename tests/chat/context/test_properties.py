"""Random use of the stored conversation. tests/chat/core tries the library on many more cases."""

import io
import random
from uuid import UUID

import pytest

from archive.exports.journal import export_journal
from archive.moves.recovery import recover_conversation
from chat.core.messages import Message, ToolCall
from chat.models import Message as Stored
from tests.chat.context.talk import Talk, told
from tests.chat.core.histories import FORGETFUL, PHRASES, assert_providers_accept

ORIGINAL = ("id", "seq", "parent_id", "role", "content", "tool_calls", "tool_call_id", "created_at")


class User:
    """Any action may be refused, but none may fail."""

    def __init__(self, talk, seed):
        self.talk, self.pick = talk, random.Random(seed)

    def attempt(self, path, method="POST", **body):
        response = self.talk.api.request(method, path, json=body)
        assert response.status_code < 500
        return response.json() if response.ok else None

    def text(self):
        return self.pick.choice(PHRASES[:6]) * self.pick.choice([1, 20, 90, 300])

    def some_message(self):
        return f"messages/{self.pick.choice(Stored.objects.order_by('seq').values_list('id', flat=True))}/"

    def ask(self):
        self.attempt(f"{self.talk.route}messages/", role="user", content=f"Never use tool {self.text()}")

    def answer(self):
        self.talk.add("assistant", self.text())

    def use_tools(self):
        calls = [{"id": "same", "name": "look", "arguments": self.text()}] * 2
        self.talk.add("assistant", tool_calls=calls)
        for _ in range(self.pick.randrange(3)):
            self.talk.add("tool", self.text() * 5, tool_call_id="same")

    def pin(self):
        self.attempt(self.some_message(), "PATCH", pinned=True)

    def summarise(self):
        if record := self.attempt(f"{self.talk.route}compact/", external=True):
            text = self.pick.choice([FORGETFUL, FORGETFUL, "I can't help with that."])
            self.attempt(f"summaries/{record['id']}/commit/", text=text)

    def roll_back(self):
        self.attempt(f"summaries/{self.talk.get('context/')['summary_id']}/rollback/")

    def regenerate_and_stop(self):
        if turn := self.attempt(f"{self.some_message()}regenerate/"):
            self.talk.api.post(f"turns/{turn['id']}/stop/")

    def select(self):
        self.attempt(f"{self.some_message()}select/")

    def act(self):
        common = [self.ask, self.answer, self.use_tools, self.summarise]
        self.pick.choice([*common * 3, self.pin, self.roll_back, self.regenerate_and_stop, self.select])()


def as_core(sent):
    calls = tuple(ToolCall(call["id"], "", "") for call in sent.get("tool_calls", []))
    return Message(sent["role"], sent["content"] or "", "", calls, sent.get("tool_call_id", ""))


@pytest.mark.one_process
@pytest.mark.parametrize(("seed", "window"), [(1, 8192), (2, 8192), (3, 12_000), (4, 32_768)])
def test_every_request_fits_no_original_changes_and_copies_build_the_same_request(team, seed, window):
    talk = Talk.in_process(team.member, context_window=window)
    talk.fill(1)
    user, originals = User(talk, seed), []
    for _ in range(30):
        with team.member.scope():
            user.act()
            stored = list(Stored.objects.order_by("seq").values(*ORIGINAL))
        assert stored[: len(originals)] == originals
        originals = stored
        body, context = talk.get("request/"), talk.get("context/")
        assert_providers_accept(map(as_core, body["messages"]))
        assert sum(context["parts"].values()) <= context["input_limit"]
        texts = {str(message["id"]): message["content"] for message in stored}
        assert all(texts[pin["id"]] in told(body) for pin in context["pins"])

    # In a long history, recall's ranking also counts the other versions, which a fork lacks.
    talk.api.patch(talk.route, memory="off")
    body = talk.get("request/")
    assert talk.fork().get("request/") == body
    with team.member.scope():
        journal = b"".join(export_journal(actor=team.member.actor, conversation_id=UUID(talk.id)))
        recovered = recover_conversation(actor=team.member.actor, file=io.BytesIO(journal))
    assert Talk(talk.api, recovered.conversation.id).get("request/") == body
