"""What a release wrote opens whole, on either database, though its upgrade is killed.

This takes the place of the test of the same name in tests/released, which never changes, and which
expects a user's rule in the system message.
"""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.chat.recall.chats import indexed
from tests.released.test_stored import RELEASES, SECRETS, as_then
from tests.released.write import PASSWORD, PROVIDER_KEY, RULE, TOOL_TOKEN
from tests.support.client import Client
from tests.support.old_release import contents, kill_upgrade, stack_of
from tests.support.waiting import wait_until

pytestmark = pytest.mark.both_modes
KILLED_AT = {"0.1.0": "chat.0005"}
"""A migration that adds indexes, and that comes after others."""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, postgres):
    folder, record = request.param, json.loads((request.param / "record.json").read_text())
    with closing(stack_of(folder, tmp_path, postgres)) as stack:
        if folder.name in KILLED_AT:
            kill_upgrade(stack, KILLED_AT[folder.name])
        api = Client(stack.start().url, record["token"], email=record["email"])
        yield SimpleNamespace(folder=folder, stack=stack, api=api, **record)


@pytest.mark.slow
def test_the_data_folder_opens_and_its_archive_is_restored(release, model):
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

    if release.folder.name in KILLED_AT and not stack.scaled_out:
        [copy] = stack.data.glob("before-upgrade-*")
        assert contents(copy) == contents(release.folder / "data/xsession.sqlite3")
        assert copy.stat().st_mode & 0o777 == 0o600
        assert str(copy) in stack.python("from xsession import doctor; result = str(list(doctor.database()))")
        stack.command("tenant", "delete", "acme", "--yes")
        files = [path for path in stack.data.rglob("*") if path.is_file()]
        assert [path for path in files if RULE.encode() in path.read_bytes()] == []
