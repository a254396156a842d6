"""Bytes are stored once for a tenant, and go with their last reference, whatever happens meanwhile."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from archive.moves.verification import verify_archives
from chat.context import file_tool
from chat.files import blobs
from chat.files.verification import verify_blobs
from chat.models import Blob, BlobReservation, Conversation
from profiles import storage
from profiles.backup_lock import holding_off_moves
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants
from tests.support.files import png

TEXT = b"The rent is 900."


@pytest.fixture
def team(transactional_db, team, files):
    with all_tenants():
        yield team


def upload(person, path, data=TEXT, name="lease.txt"):
    return person.api.post(f"/api/v1/{path}", {"file": SimpleUploadedFile(name, data)}, format="multipart")


def sent(person, **files):
    """A new conversation whose one message has these files."""
    id = person.create("conversations/", profile=person.profile()["id"])["id"]
    keys = [
        upload(person, f"conversations/{id}/attachments/", data, name).json()["id"]
        for name, data in files.items()
    ]
    person.create(
        f"turns/{person.create(f'conversations/{id}/turns/', content='See', attachments=keys)['id']}/stop/"
    )
    return id, keys[0]


def stored():
    return len(list(storage.names()))


def test_an_edit_a_fork_and_a_project_share_the_bytes_until_the_last_one_goes(team):
    member, api = team.member, team.member.api
    id, _ = sent(member, lease=TEXT)
    message = api.get(f"/api/v1/conversations/{id}/messages/").json()["results"][0]["id"]
    member.create(f"turns/{member.create(f'messages/{message}/edit/', content='Again')['id']}/stop/")
    fork = member.create(f"conversations/{id}/fork/")["id"]
    project = team.teammate.create("projects/", name="Flat")["id"]
    upload(team.teammate, f"projects/{project}/files/")
    assert stored() == 1
    sent(team.outsider, lease=TEXT)
    assert stored() == 2

    api.delete(f"/api/v1/conversations/{id}/")
    assert TEXT.decode() in api.get(f"/api/v1/conversations/{fork}/request/").text
    api.delete(f"/api/v1/conversations/{fork}/")
    assert stored() == 2
    team.teammate.api.delete(f"/api/v1/projects/{project}/")

    assert [name.split("/")[0] for name in storage.names()] == [str(team.outsider.tenant_id)]
    assert (Blob.objects.count(), BlobReservation.objects.count()) == (1, 0)


def test_a_file_that_is_refused_discarded_or_replaced_leaves_nothing(team):
    member = team.member
    files = f"projects/{member.create('projects/', name='Flat')['id']}/files/"
    attachments = f"conversations/{member.create('conversations/')['id']}/attachments/"

    assert (upload(member, files, png()).status_code, stored()) == (400, 0)
    member.api.delete(f"/api/v1/{attachments}{upload(member, attachments).json()['id']}/")
    assert stored() == 0
    upload(member, files, b"old")
    new = upload(member, files, b"new").json()["id"]
    assert [blobs.read_text(blob, "") for blob in Blob.objects.all()] == ["new"]
    member.api.delete(f"/api/v1/{files}{new}/")
    assert stored() == 0


def test_an_upload_keeps_its_bytes_while_the_same_are_being_removed(team, monkeypatch):
    tenant, delete, late = team.member.tenant_id, storage.delete, []

    def upload_and_delete(name):
        late.append(blobs.reserve(tenant, io.BytesIO(TEXT)))
        delete(name)

    first, second = blobs.reserve(tenant, io.BytesIO(TEXT)), blobs.reserve(tenant, io.BytesIO(TEXT))
    blobs.release([first])
    assert blobs.is_sound(second.blob)
    monkeypatch.setattr(storage, "delete", upload_and_delete)
    blobs.release([second])

    assert (blobs.read_text(late[0].blob, ""), stored()) == (TEXT.decode(), 1)
    with pytest.raises(Refusal, match="deleted meanwhile"), blobs.transaction.atomic():
        blobs.require([second.blob_id])


def test_threads_that_store_and_remove_the_same_bytes_never_lose_them(team):
    together = threading.Barrier(4)

    def work(_):
        with all_tenants():
            together.wait()
            for _ in range(12):
                with blobs.reserved(team.member.tenant_id, io.BytesIO(TEXT)) as blob:
                    assert blobs.read_text(blob, "") == TEXT.decode()
                    assert list(blobs.stored_blobs()) == [blob]
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))

    assert (stored(), Blob.objects.count()) == (0, 0)


def test_a_running_backup_keeps_the_file_and_the_next_collection_takes_it(team):
    reservation = blobs.reserve(team.member.tenant_id, io.BytesIO(TEXT))
    with holding_off_moves():
        blobs.release([reservation])
        blobs.collect_all()
        assert stored() == 1

    blobs.collect_all()

    assert (stored(), Blob.objects.count()) == (0, 0)


def test_what_a_crash_leaves_is_no_orphan_and_is_collected(team, monkeypatch):
    class Killed(BaseException):
        pass

    def save_half(name, content, save=storage.save):
        save(name, io.BytesIO(b"The re"))
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(storage, "save", save_half)
        patch.setattr(blobs, "release", lambda reservations: None)
        with pytest.raises(Killed):
            blobs.reserve(team.member.tenant_id, io.BytesIO(TEXT))
    sent(team.member, lease=TEXT)
    assert (verify_archives().problems, verify_blobs(), stored()) == ([], (1, []), 2)

    BlobReservation.objects.update(created_at=timezone.now() - blobs.RESERVED_FOR)
    blobs.collect_all()

    assert (verify_blobs(), stored()) == ((1, []), 1)


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"The")])
def test_a_lost_file_is_reported_ends_no_conversation_and_is_mended_by_an_upload(team, files, harm):
    id, key = sent(team.member, lease=TEXT)
    url, api = f"/api/v1/conversations/{id}/", team.member.api
    harm(next(files.glob("*/files/*")))

    assert f"conversation {id}: It is missing or damaged" in verify_blobs()[1][0]
    assert "missing from the server's storage" in api.get(url + "request/").text
    assert {api.get(url + route).json()["code"] for route in (f"attachments/{key}/", "journal/")} == {
        "file_missing"
    }

    upload(team.member, f"conversations/{id}/attachments/")
    assert (api.get(f"{url}attachments/{key}/").getvalue(), verify_blobs()) == (TEXT, (1, []))


def test_a_request_reads_no_more_of_a_file_than_it_can_hold(team, monkeypatch):
    id, _ = sent(team.member, long="中文 text ".encode() * 500_000)
    read, read_start = [], storage.read_start
    monkeypatch.setattr(storage, "open_file", None)
    monkeypatch.setattr(storage, "read_start", lambda name, size: read.append(size) or read_start(name, size))

    assert "of 4000000 characters" in team.member.api.get(f"/api/v1/conversations/{id}/request/").text
    assert 0 < sum(read) < 500_000


def test_the_tool_reads_across_stretches_and_never_gives_another_file(team, monkeypatch):
    monkeypatch.setattr(file_tool, "STRETCH", 1000)
    text = "é" * 1995 + " key code 4471 " + "中" * 3000
    conversation = Conversation.objects.get(pk=sent(team.member, lease=text.encode(), wiring=png())[0])

    def read(**arguments):
        return file_tool.read(conversation, arguments, 4000)

    assert "key code 4471" in read(query="KEY code")
    page, _, more = read(name="Lease", offset=900).removeprefix("[lease]\n").rpartition("\n")
    assert (page, more) == (text[900 : 900 + len(page)], f"[more at offset {900 + len(page)} of 5010]")
    assert "4471" in page
    assert read(name="wiring").startswith("Error: wiring is a picture")
    assert read(name="contract.pdf") == (
        "Error: no file has this name. The files are: wiring (a picture); lease (5010 characters)."
    )
