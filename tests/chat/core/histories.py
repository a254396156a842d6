"""Random histories, and the providers' rules written apart from the code that keeps them."""

from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from chat.core.messages import Message, ToolCall

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=120, suppress_health_check=list(HealthCheck)
)

PHRASES = [
    "plain words here ",
    "Привет, мир. ",
    "数据库迁移。",
    "0xDEADBEEF==",
    "🙂",
    "see src/app.py ",
    " ",
    "",
]
texts = st.builds(
    lambda phrase, n: phrase * n, st.sampled_from(PHRASES), st.sampled_from([1, 3, 20, 90, 700])
)
ids = st.sampled_from(["a", "b", ""])
calls = st.lists(st.builds(ToolCall, ids, st.just("look"), texts), max_size=3).map(tuple)
messages = st.one_of(
    st.builds(Message, st.just("user"), texts),
    st.builds(Message, st.just("assistant"), texts),
    st.builds(Message, st.just("assistant"), texts, reasoning=texts, tool_calls=calls),
    st.builds(Message, st.just("tool"), texts, tool_call_id=ids),
)


def numbered(history, start=1):
    return [replace(message, seq=seq) for seq, message in enumerate(history, start)]


histories = st.lists(messages, max_size=40).map(numbered)


def assert_providers_accept(sent):
    sent = list(sent)
    if sent and sent[0].role == "system":
        assert sent.pop(0).content.strip()
    allowed, waiting = {"user"}, []
    for message in sent:
        assert message.role in allowed
        assert message.content.strip() or message.tool_calls
        if message.role == "tool":
            assert message.tool_call_id == waiting.pop(0)
        else:
            waiting = [call.id for call in message.tool_calls]
        allowed = {"tool"} if waiting else {"user"} if message.role == "assistant" else {"assistant"}
    assert not waiting
    assert not sent or sent[-1].role != "assistant"


FORGETFUL = (
    "## Goal\nKeep helping.\n\n## Constraints\nNone.\n\n## Decisions\nNone.\n\n"
    "## Files\nNone.\n\n## Tool results\nNone.\n\n## Remaining work\nNone."
)
CHATTER = "the weather over the valley was mild and the walk along the river took most of an afternoon "


def chat(conversation, turns, words=CHATTER * 4):
    for _ in range(turns):
        conversation.append(Message("user", "and what happened on the walk after that?"))
        conversation.append(Message("assistant", words))


def text_of(built):
    return "\n".join(message.content for message in built.request.messages)
