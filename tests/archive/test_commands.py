"""The operator's commands, beside a real server."""

import fcntl
import zipfile

import pytest

from tests.support.client import Client
from tests.support.stack import Stack
from tests.support.waiting import wait_until


def stored(api, conversation):
    id = api.post(f"conversations/{conversation}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{id}/")["status"] == "stored", "the archive")
    return id


def test_recover_rebuilds_a_conversation_for_its_owner(stack, api, tmp_path):
    id = api.conversation(title="Kept")
    api.say(id, "Remember 4711.")
    wanted, file = api.get(f"conversations/{id}/request/"), tmp_path / "journal.ndjson"
    file.write_bytes(api.request("GET", f"conversations/{id}/journal/").content[:-10])
    api.delete(f"conversations/{id}/")

    result = stack.run("recover", str(file))

    assert "was torn" in result.stderr
    assert api.get(f"conversations/{result.stdout.strip()}/request/") == wanted
    other = stack.client()
    copy = stack.command("recover", str(file), "--owner", other.email.upper(), "--tenant", other.tenant)
    assert other.get(f"conversations/{copy}/")["title"] == "Kept"


def test_a_socket_follows_the_conversation_out_and_back(api):
    id = api.conversation(title="Watched")
    with api.socket(id) as socket:
        socket.until("ready")
        archive = stored(api, id)
    api.post(f"archives/{archive}/restore/")
    wait_until(lambda: api.get(f"conversations/{id}/")["status"] == "active", "the restore")

    with api.socket(id, after=0) as socket:
        assert socket.receive()["type"] == "reset"
        socket.until("ready")
        socket.send(type="send", content="Back again")
        assert socket.until("turn.ended")["data"]["status"] == "completed"


@pytest.mark.one_process
def test_a_backup_taken_while_serving_comes_up_in_an_empty_folder(stack, model, tmp_path):
    api = stack.client()
    api.profile(model, api_key="sk-kept")
    live, away, waiting = (api.conversation(title=title) for title in ("Live", "Away", "Waiting"))
    for id in (live, away, waiting):
        api.say(id, "Hello")
    before, archive = api.messages(away), stored(api, away)
    with (stack.data / "backup.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        held = api.post(f"conversations/{waiting}/archive/")["id"]
        assert api.say(live, "Chat goes on")["status"] == "completed"
        assert api.get(f"archives/{held}/")["progress"] == 0

    assert "It holds the key file" in stack.command("backup", f"{tmp_path}/new/")

    [file] = tmp_path.glob("new/*")
    assert file.stat().st_mode & 0o777 == 0o600
    (tmp_path / "second").mkdir()
    second = Stack(tmp_path / "second")
    try:
        cut = tmp_path / "cut.zip"
        with zipfile.ZipFile(file) as bundle:
            at = bundle.getinfo("xsession.sqlite3").header_offset + 500
        cut.write_bytes(file.read_bytes()[:at] + b"harm" + file.read_bytes()[at + 4 :])
        assert "Cannot restore" in second.run("restore-backup", str(cut)).stderr
        assert second.run("restore-backup", str(file)).returncode == 0
        assert "empty folder" in second.run("restore-backup", str(file)).stderr

        again = Client(second.start().url, api.token)
        assert again.say(live, "Still here?")["status"] == "completed"
        assert model.of("turn")[-1].headers["Authorization"] == "Bearer sk-kept"
        wait_until(lambda: again.get(f"archives/{held}/")["status"] == "stored", "the held move")
        again.post(f"archives/{archive}/restore/")
        wait_until(lambda: again.get(f"archives/{archive}/")["status"] == "restored", "the restore")
        assert again.messages(away) == before
    finally:
        second.close()
