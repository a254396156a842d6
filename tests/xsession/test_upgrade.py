"""A data folder that a release wrote opens whole.

This takes the place of the test of the same name in tests/released, which never changes, and which
expects a user's rule in the system message.
"""

from tests.chat.recall.chats import indexed
from tests.released.test_stored import SECRETS, as_then, release  # noqa: F401
from tests.released.write import PASSWORD, PROVIDER_KEY, RULE, TOOL_TOKEN
from tests.support.waiting import wait_until


def test_the_data_folder_opens_and_its_archive_is_restored(release, model):  # noqa: F811
    api, stack = release.api, release.stack
    assert as_then({route: api.get(route) for route in release.answers}, release.answers) == release.answers
    assert api.signed_in(PASSWORD).get(f"{stack.url}/api/v1/me/", timeout=60).ok
    assert stack.python(SECRETS) == [PROVIDER_KEY, TOOL_TOKEN]
    assert "No problem found" in stack.command("verify")
    indexed(api)
    assert [hit["file"]["name"] for hit in api.all("search/", q="заметки")] == ["notes.txt"]

    api.post(f"archives/{release.archive}/restore/")
    wait_until(lambda: api.get(f"conversations/{release.old}/")["status"] == "active")
    restored = {route: api.get(route) for route in release.restored}
    assert as_then(restored, release.restored) == release.restored
    for chat in api.all("conversations/"):
        assert {each["author"] for each in api.messages(chat["id"]) if each["role"] == "user"} <= {
            chat["owner"]
        }
    api.patch(f"conversations/{release.old}/", profile=api.profile(model, name="New")["id"], tool_servers=[])
    assert api.say(release.old, "Still there?")["status"] == "completed"
    system, remembered = model.of("turn")[-1].messages[:2]
    assert RULE not in system["content"]
    assert (remembered["role"], RULE in remembered["content"]) == ("user", True)
