"""An export is whole, or a clear error, whatever is done to the conversation meanwhile."""

import io
import json
import random
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from archive.moves import outgoing, rows
from chat.conversations import ledger
from chat.core import journal
from tests.archive.sample import SECRET, unpacked
from tests.archive.test_recovery import recover
from tests.support import moves


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once an export has listed the rows that it will read."""

    def arrange(action, plan=rows.plan):
        def plan_and_act(section, found):
            batches = plan(section, found)
            if section.name == "messages":
                monkeypatch.setattr(rows, "plan", plan)
                action()
            return batches

        monkeypatch.setattr(rows, "plan", plan_and_act)

    return arrange


def delete(chat):
    chat.person.api.delete(chat.url)
    moves.run_jobs()


def zipped(chat):
    with zipfile.ZipFile(io.BytesIO(chat.person.api.get("/api/v1/export/").getvalue())) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


@pytest.mark.parametrize("route", ["journal/", "export/?format=json", "export/?format=markdown"])
def test_a_download_that_is_overtaken_is_an_error(chat, meanwhile, route):
    def archive_and_restore():
        chat.person.create(f"archives/{moves.archive(chat.person, chat.id)['id']}/restore/")
        moves.run_jobs()

    whole = chat.get(route)
    assert int(whole["Content-Length"]) == len(whole.getvalue())
    meanwhile(archive_and_restore)
    assert chat.get(route).json()["code"] == "conversation_busy"
    meanwhile(lambda: delete(chat))
    assert chat.get(route).json() == {
        "code": "not_found",
        "message": "The conversation was deleted during its export.",
    }


def test_a_page_of_messages_that_is_overtaken_is_an_error(chat, monkeypatch):
    def archive_first(conversation, path=ledger.path):
        monkeypatch.undo()
        moves.archive(chat.person, chat.id)
        return path(conversation)

    monkeypatch.setattr(ledger, "path", archive_first)
    assert chat.get("messages/").json()["code"] == "conversation_archived"


def test_the_zip_takes_whichever_copy_is_whole(chat, meanwhile):
    chat.person.create(f"conversations/{chat.id}/archive/")
    assert SECRET.encode() in zipped(chat)[f"conversations/{chat.id}.ndjson"]

    meanwhile(moves.run_jobs)
    members = zipped(chat)

    assert list(members) == ["xsession.json", f"conversations/{chat.id}.json.zst"]
    assert len(unpacked(members[f"conversations/{chat.id}.json.zst"])["messages"]) == 6


def test_the_zip_names_a_conversation_that_was_deleted(chat, meanwhile):
    meanwhile(lambda: delete(chat))

    members = zipped(chat)

    assert list(members) == ["xsession.json", "MISSING.txt"]
    assert f"{chat.id}: The conversation was deleted".encode() in members["MISSING.txt"]


def test_parts_may_come_in_any_order_and_a_missing_one_is_told(chat, monkeypatch):
    monkeypatch.setattr(outgoing, "PART", 3)
    upload = {"file": SimpleUploadedFile("b.txt", b"Second\r\nfile")}
    unsent = chat.person.api.post(f"{chat.url}attachments/", upload, format="multipart").json()["id"]
    document = json.loads(chat.get("export/?format=json").getvalue())
    key = document["attachments"][0]["key"]
    random.Random(1).shuffle(document["attachment_parts"])

    def recovered(file):
        made = recover(chat.person, json.dumps(document, sort_keys=True).encode()).json()
        return made["notices"], chat.person.api.get(f"/api/v1/conversations/{made['id']}/attachments/{file}/")

    assert recovered(key)[1].getvalue() == SECRET.encode()
    assert recovered(unsent)[1].getvalue() == b"Second\r\nfile"
    document["attachment_parts"] = [part for part in document["attachment_parts"] if part["number"] != 1]
    [notice], download = recovered(key)
    assert (notice.startswith("notes.txt was incomplete"), download.json()["code"]) == (True, "file_missing")


@pytest.mark.parametrize(("depth", "status"), [(150, 201), (600, 400)])
def test_a_deeply_nested_value_is_kept_or_refused(chat, depth, status):
    records = [record for _, record in journal.Reader(chat.journal().splitlines(keepends=True))][1:]
    records[-1]["provider_fields"] = json.loads('{"a":' * depth + "1" + "}" * depth)

    assert recover(chat.person, b"".join(journal.write({}, records))).status_code == status
    assert recover(chat.person, b"[" * 5000 + b"]" * 5000 + b"\n{}\n").status_code == 400


def test_a_recovered_conversation_rejoins_its_project_or_says_that_it_cannot(chat, team):
    project = chat.person.create("projects/", name="Flat")["id"]
    chat.person.api.patch(chat.url, {"project": project})

    own, others = (recover(person, chat.journal()).json() for person in (chat.person, team.teammate))

    assert (own["project"], own["notices"], others["project"]) == (project, [], None)
    assert "project is not available" in others["notices"][-1]
