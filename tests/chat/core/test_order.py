from hypothesis import given

from chat.core.messages import Message, ToolCall
from chat.core.order import CONTINUE, NO_ANSWER, NO_OUTPUT, NO_RESULT, arrange
from tests.chat.core.histories import assert_providers_accept, histories, seeded


def shape(messages):
    return [(message.role, message.content) for message in messages]


@seeded
@given(histories)
def test_any_history_is_accepted_and_keeps_what_people_and_the_model_said(history):
    arranged = arrange("Be brief.", history)
    assert_providers_accept(arranged)
    for message in history:
        if message.role != "tool" and message.content.strip():
            assert any(message.content in sent.content for sent in arranged if sent.role == message.role)
    assert arrange("", arranged) == arranged


def test_an_answer_at_the_end_is_asked_to_continue():
    arranged = arrange("", [Message("user", "Count"), Message("assistant", "1, 2", partial=True)])
    assert shape(arranged) == [("user", "Count"), ("assistant", "1, 2"), ("user", CONTINUE)]


def test_user_messages_around_an_empty_answer_are_merged():
    history = [Message("user", "One"), Message("assistant", " "), Message("user", "Two")]
    assert shape(arrange(" ", history)) == [("user", "One\n\nTwo")]


def test_repeated_call_ids_are_matched_by_position_and_open_calls_are_closed():
    history = [
        Message("user", "Go"),
        Message("assistant", tool_calls=(ToolCall("a", "look", "{}"),) * 3),
        Message("tool", "first", tool_call_id="a"),
        Message("tool", "orphan", tool_call_id="z"),
        Message("tool", "", tool_call_id="a"),
        Message("user", "And?"),
    ]
    assert shape(arrange("", history))[2:] == [
        ("tool", "first"),
        ("tool", NO_OUTPUT),
        ("tool", NO_RESULT),
        ("assistant", NO_ANSWER),
        ("user", "And?"),
    ]


def test_system_messages_in_the_history_join_the_first():
    history = [Message("user", "Hi"), Message("system", "Use French.")]
    assert shape(arrange("Be brief.", history)) == [("system", "Be brief.\n\nUse French."), ("user", "Hi")]
