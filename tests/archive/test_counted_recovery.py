"""Real providers report their token counts, which a conversation stores. Its copies must still be read."""

import pytest

from tests.support.model import Say


@pytest.mark.parametrize("route", ["journal/", "export/?format=json"])
def test_a_chat_whose_provider_counted_its_tokens_is_recovered(api, model, route):
    model.always(Say("Counted.", usage=(1000, 50)))
    original = api.conversation(title="Counted")
    api.say(original, "Hello")
    file = api.request("GET", f"conversations/{original}/{route}").content
    assert b'"prefix"' in file

    copy = api.call("POST", "conversations/recover/", files={"file": file})["id"]
    assert api.say(copy, "Again")["status"] == "completed"
    assert [each["content"] for each in api.messages(copy)] == ["Hello", "Counted.", "Again", "Counted."]
