"""The storage with encryption, and its format against the `cryptography` library's own reader."""

import io
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from profiles import encrypted, file_keys, keyring, storage
from profiles.encrypted import CHUNK, TAG
from tests.archive.conftest import files  # noqa: F401
from tests.support.stack import new_key

NAME = "tenant/a.json.zst"
DATA = random.Random(1).randbytes(3 * CHUNK + 100)


@pytest.fixture(autouse=True)
def folder(files, settings):  # noqa: F811
    settings.XSESSION_ENCRYPT_FILES = True
    return files


def read(name=NAME):
    with storage.opened(name) as file:
        return file.read()


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 300 * CHUNK + 7])
def test_any_part_of_what_the_library_wrote_is_read(size):
    chance = random.Random(size)
    data = chance.randbytes(size)
    storage.save(NAME, io.BytesIO(data))

    assert (read(), storage.key_of(NAME)) == (data, keyring.newest_id())
    with storage.opened(NAME) as file:
        assert file.seek(0, io.SEEK_END) == size
        for _ in range(40):
            start, length = chance.randrange(size + 3), chance.randrange(3 * CHUNK)
            file.seek(start)
            assert file.read(length) == data[start : start + length]
            assert storage.read_range(NAME, min(start, size), length) == data[start : start + length]
    for length in (1, CHUNK - 1, CHUNK, CHUNK + 1, size, size + CHUNK):
        assert storage.read_start(NAME, length) == data[:length]


def test_a_seek_reads_only_its_own_chunks(folder):
    class Counted(io.BytesIO):
        given = 0

        def read(self, size):
            self.given += size
            return super().read(size)

    storage.save(NAME, io.BytesIO(DATA * 100))
    source = Counted((folder / NAME).read_bytes())
    with encrypted.plain(source, NAME) as file:
        file.seek(50 * len(DATA))
        assert (file.read(10), source.given < 4 * CHUNK) == (DATA[:10], True)


def test_the_documented_program_decrypts_a_file(folder, settings):
    storage.save(NAME, io.BytesIO(DATA))
    page = (Path(__file__).parents[2] / "docs/encryption.md").read_text()
    command = [sys.executable, "-c", re.search(r"```python\n(.*?)```", page, re.S)[1]]
    stored = (folder / NAME).read_bytes()

    ran = subprocess.run([*command, settings.XSESSION_ENCRYPTION_KEYS], input=stored, capture_output=True)

    assert (ran.stdout, DATA[:32] in stored) == (DATA, False)


def test_a_file_of_any_other_length_does_not_open(folder):
    storage.save(NAME, io.BytesIO(DATA))
    whole = (folder / NAME).read_bytes()
    ends = [len(whole) - 100 - TAG - n * (CHUNK + TAG) for n in range(4)]
    lengths = {
        *range(len(encrypted.MAGIC), 150),
        *(end + n for end in ends for n in (-1, 0, 1, TAG, TAG + 1)),
    }
    for stored in [*(whole[:length] for length in lengths), whole[:-1], whole + b"x"]:
        with pytest.raises(encrypted.Damaged, match="cut short"):
            encrypted.plain(io.BytesIO(stored), NAME)


def test_a_changed_byte_and_exchanged_chunks_are_found(folder):
    storage.save(NAME, io.BytesIO(DATA))
    whole, step = (folder / NAME).read_bytes(), CHUNK + TAG
    at = len(whole) - 100 - TAG - 3 * step
    exchanged = whole[:at] + whole[at + step : at + 2 * step] + whole[at : at + step] + whole[at + 2 * step :]
    places = [*range(len(encrypted.MAGIC), at + 5), *range(at, len(whole), 5000)]
    for stored in [exchanged, *(whole[:n] + bytes([whole[n] ^ 128]) + whole[n + 1 :] for n in places)]:
        with pytest.raises(encrypted.Damaged):
            encrypted.plain(io.BytesIO(stored), NAME).read()


def test_a_swapped_file_is_refused_even_with_its_header_put_right(folder):
    storage.save("others/b.json.zst", io.BytesIO(DATA))
    storage.save(NAME, io.BytesIO(b"mine"))
    theirs = (folder / "others/b.json.zst").read_bytes()
    for stored, cause in [(theirs, "another file"), (theirs.replace(b"others/b", b"tenant/a"), "header")]:
        (folder / NAME).write_bytes(stored)
        for reading in (read, lambda: storage.read_start(NAME, 4)):
            with pytest.raises(encrypted.Damaged, match=cause) as raised:
                reading()
            assert "others" not in raised.value.message


def test_an_upload_that_is_itself_an_encrypted_file_comes_back_as_it_was(folder, settings):
    storage.save(NAME, io.BytesIO(DATA))
    upload = (folder / NAME).read_bytes()
    settings.XSESSION_ENCRYPT_FILES = False
    storage.save("upload", io.BytesIO(upload))
    assert (read("upload"), storage.key_of("upload")) == (upload, "")

    for key in (keyring.newest_id(), ""):
        storage.rewrite("upload", key)
        assert (read("upload"), storage.key_of("upload")) == (upload, key)


def test_rotation_never_decrypts_unasked_and_leaves_what_it_cannot_read(folder, settings):
    storage.save("lost", io.BytesIO(DATA))
    lost, lost_key = (folder / "lost").read_bytes(), keyring.newest_id()
    settings.XSESSION_ENCRYPTION_KEYS = new_key()
    storage.save(NAME, io.BytesIO(DATA))
    settings.XSESSION_ENCRYPT_FILES = False
    storage.save("plain", io.BytesIO(DATA))
    settings.XSESSION_ENCRYPTION_KEYS = f"{new_key()},{settings.XSESSION_ENCRYPTION_KEYS}"

    result = file_keys.rotate_files(decrypt=False)

    assert (result.rewritten, len(result.problems), lost_key in result.problems[0]) == (1, 1, True)
    assert {name: storage.key_of(name) for name in storage.names()} == {
        "lost": lost_key,
        "plain": "",
        NAME: keyring.newest_id(),
    }
    assert file_keys.rotate_files(decrypt=True).rewritten == 1
    assert [(folder / name).read_bytes() for name in (NAME, "lost")] == [DATA, lost]


@pytest.mark.parametrize("fault", ["deleted", "disk_full", "miswritten"])
def test_a_rewrite_neither_loses_a_file_nor_brings_one_back(folder, monkeypatch, fault):
    storage.save(NAME, io.BytesIO(DATA))
    finish = encrypted.Writer.finish

    def finish_badly(writer):
        if fault == "deleted":
            storage.delete(NAME)
        elif fault == "disk_full":
            raise OSError(28, "No space left on device")
        else:
            writer.write(b"more")
        finish(writer)

    monkeypatch.setattr(encrypted.Writer, "finish", finish_badly)
    with pytest.raises(storage.Missing if fault == "deleted" else storage.Refusal):
        storage.rewrite(NAME, keyring.newest_id())

    assert [read(name) for name in storage.names()] == ([] if fault == "deleted" else [DATA])


def test_the_drafts_that_a_crash_left_are_reused_or_go_with_their_file(folder):
    storage.save(NAME, io.BytesIO(DATA))
    (folder / f"{NAME}.replacing").write_bytes(2 * DATA)
    storage.rewrite(NAME, "")
    assert (list(storage.names()), read()) == ([NAME], DATA)

    for suffix in (".saving", ".replacing"):
        (folder / f"{NAME}{suffix}").write_bytes(DATA)
    storage.delete(NAME)
    assert list(storage.names()) == []
