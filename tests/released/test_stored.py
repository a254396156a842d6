"""What each release stored opens whole in this version. The files beside this one never change."""

import json
import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.archive.imports.test_imports import outcome
from tests.released.write import NOTES, PASSWORD, PROVIDER_KEY, RULE, TOOL_TOKEN
from tests.support.client import Client
from tests.support.stack import Stack
from tests.support.waiting import wait_until

RELEASES = sorted(record.parent for record in Path(__file__).parent.glob("*/record.json"))
SECRETS = """
from profiles.sealed import read_secret
result = [read_secret(Profile.objects.get(), "sealed_key")]
result += [read_secret(ToolServer.objects.get(), "sealed_token")]
"""


def as_then(now, then):
    """`now` without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_then(now[name], then[name]) for name in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def said(messages):
    return [(m["role"], m["content"], m["reasoning"], len(m["tool_calls"]), m["pinned"]) for m in messages]


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path_factory):
    record = json.loads((request.param / "record.json").read_text())
    with closing(Stack(tmp_path_factory.mktemp("released"))) as stack:
        shutil.copytree(request.param / "data", stack.data)
        api = Client(stack.start().url, record["token"], email=record["email"])
        yield SimpleNamespace(folder=request.param, stack=stack, api=api, **record)


def test_the_data_folder_opens_and_its_archive_is_restored(release, model):
    api, stack = release.api, release.stack
    assert as_then({route: api.get(route) for route in release.answers}, release.answers) == release.answers
    assert api.signed_in(PASSWORD).get(f"{stack.url}/api/v1/me/", timeout=60).ok
    assert stack.python(SECRETS) == [PROVIDER_KEY, TOOL_TOKEN]
    assert "No problem found" in stack.command("verify")

    api.post(f"archives/{release.archive}/restore/")
    wait_until(lambda: api.get(f"conversations/{release.old}/")["status"] == "active")
    restored = {route: api.get(route) for route in release.restored}
    assert as_then(restored, release.restored) == release.restored
    api.patch(f"conversations/{release.old}/", profile=api.profile(model, name="New")["id"], tool_servers=[])
    assert api.say(release.old, "Still there?")["status"] == "completed"
    assert RULE in model.of("turn")[-1].messages[0]["content"]


@pytest.mark.parametrize(
    ("name", "count"), [("journal.ndjson", 1), ("data/archives/*/*.zst", 1), ("export.zip", 2)]
)
def test_a_file_is_imported_whole(release, model, name, count):
    api = release.stack.client()
    api.profile(model)
    [file] = release.folder.glob(name)
    assert outcome(api, file.read_bytes()) == ("completed", count, 0)

    path = f"conversations/{api.all('conversations/')[0]['id']}/"
    messages = api.all(path + "messages/")
    then = release.answers[f"conversations/{release.live}/messages/?versions=true"]["results"]
    assert said(messages) == said(then)
    assert api.request("GET", f"{path}attachments/{messages[-1]['attachments'][0]['id']}/").content == NOTES
    context = api.get(path + "context/")
    assert ("## Goal" in context["summary"], RULE in str(context["constraints"])) == (True, True)
