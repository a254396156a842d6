"""Archives and attached files, encrypted, as their owner and the operator meet them."""

import io
import json

import pytest
import zstandard
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from archive.models import Archive
from archive.moves.verification import verify_archives
from archive.retention.models import KeptCopy
from chat.files.verification import verify_blobs
from chat.models import Attachment
from profiles import encrypted, file_keys, keyring
from tests.archive.sample import SECRET
from tests.support.moves import archive, run_jobs
from tests.support.stack import new_key

pytestmark = pytest.mark.one_process


@pytest.fixture(autouse=True)
def encrypting(settings):
    settings.XSESSION_ENCRYPT_FILES = True


def test_an_archive_is_previewed_downloaded_recovered_and_restored(chat, files, settings, monkeypatch):
    url = f"/api/v1/archives/{archive(chat.person, chat.id)['id']}/"
    path = files / Archive.objects.get().file
    assert path.read_bytes().startswith(encrypted.MAGIC)
    settings.XSESSION_ENCRYPTION_KEYS = f"{(key := new_key())},{settings.XSESSION_ENCRYPTION_KEYS}"
    assert file_keys.rotate_files(decrypt=False).rewritten == 1
    settings.XSESSION_ENCRYPTION_KEYS = key

    assert SECRET in chat.person.api.get(f"{url}messages/").content.decode()
    packed = b"".join(chat.person.api.get(f"{url}download/").streaming_content)
    unpacked = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    assert json.load(unpacked)["conversation"]["title"] == "Plans"
    assert (verify_archives().sound, verify_archives().problems) == (1, [])

    monkeypatch.setattr("xsession.management.base.prepare_database", lambda: None)
    call_command("recover", str(path), stdout=(printed := io.StringIO()))
    chat.person.api.post(f"{url}restore/")
    run_jobs()
    for id in (chat.id, printed.getvalue().strip()):
        assert SECRET in chat.person.api.get(f"/api/v1/conversations/{id}/messages/").content.decode()
    assert not any(SECRET.encode() in file.read_bytes() for file in files.rglob("*") if file.is_file())


def spoil(path, how, settings):
    """Returns the words that the error must have."""
    stored = path.read_bytes()
    if how == "truncated":
        path.write_bytes(stored[:-20])
        return "cut short"
    if how == "swapped":
        with path.open("wb") as file:
            encrypted.Writer(file, "someone/else", keyring.newest_id()).finish()
        return "another file was put in its place"
    settings.XSESSION_ENCRYPTION_KEYS = new_key()
    return f"key {encrypted.key_id(stored)}, which is not in the server's key ring"


@pytest.mark.parametrize("how", ["truncated", "swapped", "keyless"])
def test_an_archive_that_cannot_be_read_says_why(chat, files, settings, how):
    url = f"/api/v1/archives/{archive(chat.person, chat.id)['id']}/"
    words = spoil(files / Archive.objects.get().file, how, settings)

    for route in ("download/", "messages/"):
        response = chat.person.api.get(url + route)
        assert response.status_code == (503 if how == "keyless" else 409)
        assert words in response.content.decode()
    assert [words in problem for problem in verify_archives().problems] == [True]
    chat.person.api.post(f"{url}restore/")
    run_jobs()
    assert (Archive.objects.get().status, words in Archive.objects.get().error_message) == ("stored", True)


@pytest.mark.parametrize("how", ["truncated", "swapped", "keyless"])
def test_an_attached_file_that_cannot_be_read_says_why(chat, files, settings, how):
    attached = Attachment.objects.get()
    url = f"{chat.url}attachments/{attached.key}/"
    assert b"".join(chat.person.api.get(url).streaming_content) == SECRET.encode()
    words = spoil(files / attached.original.file, how, settings)

    code = "encryption_key_unavailable" if how == "keyless" else "file_missing"
    assert code in chat.person.api.get(url).content.decode()
    assert [words in problem for problem in verify_blobs()[1]] == [True]


def test_a_file_that_only_a_hold_keeps_is_encrypted_and_verified(chat, team, files, settings):
    project = chat.person.create("projects/", name="Plans")["id"]
    url, upload = f"/api/v1/projects/{project}/files/", {"file": SimpleUploadedFile("a.txt", b"Kept text")}
    file = chat.person.api.post(url, upload, format="multipart").json()["id"]
    team.admin.create("holds/", reason="A dispute")
    assert chat.person.api.delete(f"{url}{file}/").status_code == 204
    kept = KeptCopy.objects.get(original__isnull=False)
    assert (files / kept.original.file).read_bytes().startswith(encrypted.MAGIC)

    words = spoil(files / kept.original.file, "truncated", settings)

    assert [words in problem and f"kept copy {kept.pk}" in problem for problem in verify_blobs()[1]] == [True]
