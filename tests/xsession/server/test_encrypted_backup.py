"""Encryption at rest through the operator's commands, on a running product."""

import io
import zipfile

import boto3
import pytest
from django.core.files.storage import storages

from profiles import encrypted, keyring, storage
from tests.support import other_servers
from tests.support.files import png
from tests.support.stack import new_key
from tests.xsession.server.test_backup import reach
from xsession import environment
from xsession.management.commands import restore_backup


def fill(api, model):
    """Makes an attached picture and an archive, and returns a check that both come back."""
    api.profile(model)
    live, away = api.conversation(), api.conversation()
    file = api.call("POST", f"conversations/{live}/attachments/", files={"file": ("a.png", png())})["id"]
    api.say(away, "quokkaberry")
    before, archive = api.messages(away), api.post(f"conversations/{away}/archive/")["id"]
    reach(api, archive, "stored")

    def check():
        assert api.request("GET", f"conversations/{live}/attachments/{file}/").content == png()
        api.post(f"archives/{archive}/restore/")
        reach(api, archive, "restored")
        assert api.messages(away) == before

    return check


@pytest.mark.one_process
def test_plain_files_are_encrypted_backed_up_and_restored_with_the_key_ring(new_stack, model, tmp_path):
    stack = new_stack().start()
    check = fill(stack.client(), model)
    on, keys = {"XSESSION_ENCRYPT_FILES": "true"}, stack.data / "encryption.keys"
    (tmp_path / "stale.keys").write_text(keys.read_text())

    assert "Files encrypted with the newest key: 3." in stack.run("rotate-keys", **on).stdout
    assert "this backup would not be" in stack.run("backup", str(tmp_path / "out")).stderr
    assert "does not hold the key ring" in stack.run("backup", str(tmp_path / "out"), **on).stdout
    (backup,) = (tmp_path / "out").iterdir()
    assert (backup.suffixes, zipfile.is_zipfile(backup)) == ([".zip", ".enc"], False)
    with encrypted.plain(backup.open("rb"), "backup", keyring.parse(keys.read_text(), "")) as file:
        assert {"encryption.keys", "django-secret"} & set(zipfile.ZipFile(file).namelist()) == {
            "django-secret"
        }

    stack.kill()
    kept = keys.rename(tmp_path / "kept.keys")
    assert "Stored files were encrypted" in stack.run("serve", "--port", "0").stderr
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-1])
    stack.env["XSESSION_DATA_DIR"] = str(tmp_path / "new")
    for arguments, words in [
        ([backup], "Pass --key-file"),
        ([backup, "--key-file", tmp_path / "stale.keys"], "This backup needs key"),
        ([tmp_path / "cut", "--key-file", kept], "cut short"),
    ]:
        refused = stack.run("restore-backup", *map(str, arguments))
        assert (refused.returncode, words in refused.stderr) == (1, True), refused.stderr
        assert not (tmp_path / "new/encryption.keys").exists()

    assert stack.run("restore-backup", str(backup), "--key-file", str(kept)).stderr == ""
    stored = [path.read_bytes() for path in (tmp_path / "new/archives").rglob("*") if path.is_file()]
    assert [each.startswith(encrypted.MAGIC) for each in stored] == [True] * 3
    stack.start()
    check()


def test_on_a_terminal_the_restore_asks_for_the_keys(settings, tmp_path, monkeypatch):
    settings.XSESSION_ENCRYPTION_KEYS, settings.XSESSION_DATA_DIR = "", tmp_path
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: f" {new_key()}, {new_key().rstrip('=')} ")
    assert len(restore_backup._ring(None, "5d1f09ac")) == 2


@pytest.mark.scaled_out
@pytest.mark.slow
def test_on_postgresql_and_s3(new_stack, postgres, model, tmp_path, settings, monkeypatch):
    variables = {"AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up-secret"}
    with other_servers.seaweedfs(tmp_path, variables) as endpoint:
        variables |= {"AWS_ENDPOINT_URL": endpoint, "AWS_DEFAULT_REGION": "us-east-1"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        bucket = boto3.Session().resource("s3").create_bucket(Bucket="chats")
        stack = new_stack(XSESSION_ARCHIVE_URL="s3://chats/first", XSESSION_ENCRYPT_FILES="true").start()
        check = fill(stack.client(), model)
        stack.kill()
        old, new = stack.env["XSESSION_ENCRYPTION_KEYS"], new_key()

        rotated = stack.run("rotate-keys", XSESSION_ENCRYPTION_KEYS=f"{new},{old}")
        assert "newest key: 3." in rotated.stdout, rotated.stderr
        used = {encrypted.key_id(each.get()["Body"].read()) for each in bucket.objects.all()}
        assert used == keyring.parse(new, "").keys()
        stack.env["XSESSION_ENCRYPTION_KEYS"] = new
        assert stack.run("backup", "whole.enc").returncode == 0
        stack.env |= {
            "DATABASE_URL": postgres.url(postgres.new_database()),
            "XSESSION_ARCHIVE_URL": "s3://chats/second",
        }
        assert "needs key" in stack.run("restore-backup", "whole.enc", XSESSION_ENCRYPTION_KEYS=old).stderr
        assert stack.run("restore-backup", "whole.enc").stderr == ""
        stack.start()
        check()

        settings.STORAGES = settings.STORAGES | {"archives": environment.bucket("s3://chats/third")}
        for name, content in {"empty": b"", "text": b"Some text" * 9000}.items():
            storage.save(name, io.BytesIO(content))
            assert storage.key_of(name) == ""
            storage.rewrite(name, keyring.newest_id())
            assert storage.read_start(name, 20_000) == content[:20_000]
        assert storage.read_range("text", 40_000, 20_000) == content[40_000:60_000]
        events = storages["archives"].connection.meta.client.meta.events
        events.register("before-call.s3.PutObject", lambda **_: storage.delete("text"))
        with pytest.raises(storage.Missing):
            storage.rewrite("text", keyring.newest_id())
        assert list(storage.names()) == ["empty"]
