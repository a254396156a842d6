import io
import random

import pytest
from django.core.files.storage import storages

from archive.format import document
from archive.models import Archive
from chat.models import Message
from profiles import keyring, storage
from tests.support import moves
from tests.support.strict_s3 import strict_s3
from xsession import environment

pytestmark = pytest.mark.one_process


@pytest.fixture
def s3(files, settings, monkeypatch):
    with strict_s3() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
        settings.STORAGES = settings.STORAGES | {"archives": environment.bucket("s3://chats/first")}
        yield server


@pytest.mark.parametrize("encrypted", [False, True])
def test_a_page_of_an_archive_fetches_only_its_own_frames(s3, chat, settings, monkeypatch, encrypted):
    settings.XSESSION_ENCRYPT_FILES = encrypted
    monkeypatch.setattr(document, "FRAME", 50_000)
    for message in Message.objects.all():
        Message.objects.filter(pk=message.pk).update(
            content=random.Random(message.seq).randbytes(100_000).hex()
        )
    live = chat.get("messages/").json()["results"]
    following = f"/api/v1/archives/{moves.archive(chat.person, chat.id)['id']}/messages/?page_size=1"

    read, fetched = [], []
    while following:
        s3.sent = 0
        page = chat.person.api.get(following).json()
        read, following = read + page["results"], page["next"]
        fetched.append(s3.sent)

    assert read == live
    assert max(fetched) < 0.65 * Archive.objects.get().size


def test_a_store_that_refuses_crc_checksums_takes_small_and_large_files(s3):
    for name, content in {"empty": b"", "large": random.Random(1).randbytes(9 << 20)}.items():
        storage.save(name, io.BytesIO(content))
        storage.rewrite(name, keyring.newest_id())
        with storage.opened(name) as file:
            assert file.read() == content


def test_a_range_is_read_again_if_the_file_is_encrypted_meanwhile(s3):
    content, backend = random.Random(1).randbytes(60_000), storages["archives"]
    storage.save("a", io.BytesIO(content))

    def then_rewrite(*arguments):
        del backend.read_range
        first = backend.read_range(*arguments)
        storage.rewrite("a", keyring.newest_id())
        return first

    backend.read_range = then_rewrite
    assert storage.read_range("a", 20_000, 30_000) == content[20_000:50_000]
    assert storage.key_of("a") == keyring.newest_id()
    assert storage.read_range("a", 59_990, 100) == content[59_990:]
    with pytest.raises(storage.Missing):
        storage.read_range("b", 1, 1)
