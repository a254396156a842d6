"""The copy that an upgrade makes of a SQLite database, and what stops an upgrade before it begins."""

import io
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from archive.erasure import upgrade_copies
from tests.released.write import RULE
from tests.support.old_release import contents, kill_upgrade, stack_of
from tests.support.stack import ROOT
from tests.xsession.test_docs import example
from xsession import cli, doctor
from xsession.server.startup import prepare_database

pytestmark = pytest.mark.one_process
RELEASE = ROOT / "tests/released/0.1.0"
ANY = ""
SERVE_ON_A_FULL_DISK = """
import resource, shutil, sys, types
from xsession.cli import main
{}
sys.argv[1:] = ["serve", "--port", "0"]
main()
"""


@pytest.fixture
def old(tmp_path):
    with closing(stack_of(RELEASE, tmp_path)) as stack:
        yield stack


def untouched(database):
    return contents(database) == contents(RELEASE / "data/xsession.sqlite3")


def test_the_copy_is_encrypted_with_the_files_and_goes_back_as_the_manual_says(old):
    old.env["XSESSION_ENCRYPT_FILES"] = "true"
    said = kill_upgrade(old, "chat.0004")

    [copy] = old.data.glob("before-upgrade-*.sqlite3.enc")
    assert str(copy) in said
    assert [path.name for path in old.data.glob("*") if path.is_dir()] == ["archives"]
    assert RULE.encode() not in copy.read_bytes()
    key = (old.data / "encryption.keys").read_text().strip()
    decrypt = [sys.executable, "-c", example("encryption.md", "python"), key]
    copy.with_suffix("").write_bytes(subprocess.check_output(decrypt, input=copy.read_bytes()))
    going_back = (ROOT / "docs/installing.md").read_text().partition("### Going back")[2].split("```")[1]
    subprocess.run(["sh", "-e", "-c", going_back.removeprefix("sh")], env=old.env, check=True)
    assert list(old.data.glob("xsession.sqlite3*")) == [old.data / "xsession.sqlite3"]
    assert untouched(old.data / "xsession.sqlite3")


def test_a_database_that_was_used_after_a_failed_first_step_is_copied_again(old):
    kill_upgrade(old, ANY)
    with closing(sqlite3.connect(old.data / "xsession.sqlite3")) as database:
        with database:
            database.execute("UPDATE chat_conversation SET title = 'Later'")
        # With the connection open, the change is only in the write-ahead log.
        kill_upgrade(old, ANY)

    [copy] = old.data.glob("before-upgrade-*")
    assert all("Later" in row for row in contents(copy)["chat_conversation"])


@pytest.mark.parametrize(
    ("lack", "reason"),
    [
        ("shutil.disk_usage = lambda _: types.SimpleNamespace(free=2 << 20)", "need 3 MiB"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))", "disk I/O error"),
    ],
    ids=["beforehand", "while writing"],
)
def test_without_room_for_the_copy_nothing_is_migrated(old, lack, reason):
    (script := old.folder / "full.py").write_text(SERVE_ON_A_FULL_DISK.format(lack))
    old.program = [sys.executable, str(script)]
    refused = old.run()

    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1), refused.stderr
    assert reason in refused.stderr
    assert "XSESSION_UPGRADE_COPY_DAYS=0" in refused.stderr
    assert untouched(old.data / "xsession.sqlite3")
    assert [*old.data.glob("before-upgrade*"), *old.data.glob(".backup*")] == []


def test_the_copy_can_be_turned_off(old):
    old.env["XSESSION_UPGRADE_COPY_DAYS"] = "0"
    kill_upgrade(old, ANY)
    assert list(old.data.glob("before-upgrade*")) == []


def test_a_command_does_not_migrate_under_an_earlier_server(old):
    with FileLock(old.data / "serve.lock"):
        assert "earlier `xsession serve` still uses it" in old.run("tenant", "list").stderr
    assert untouched(old.data / "xsession.sqlite3")


def test_copies_expire_and_go_with_a_compaction(settings, tmp_path, transactional_db):
    settings.XSESSION_DATA_DIR = tmp_path
    days = {"before-upgrade-1.sqlite3.enc": 7.1, "before-upgrade-2.sqlite3": 6.9, "before-upgrade.zip": 9}
    for name, age in days.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, time.time() - age * upgrade_copies.DAY))

    upgrade_copies.remove_expired()
    assert {path.name for path in tmp_path.glob("before*")} == {
        "before-upgrade-2.sqlite3",
        "before-upgrade.zip",
    }
    call_command("compact", stdout=io.StringIO())
    assert [path.name for path in tmp_path.glob("before*")] == ["before-upgrade.zip"]


def test_the_database_of_a_newer_release_is_refused(db):
    MigrationRecorder(connection).record_applied("chat", "9999_later")
    with pytest.raises(CommandError, match=r"A newer xsession .*chat\.9999_later"):
        prepare_database()
    assert next(doctor.database()).level == "problem"


def test_windows_is_told_so_in_one_line(monkeypatch):
    monkeypatch.setattr(
        cli, "sys", type("sys", (), {"platform": "win32", "argv": ["", "serve"], "exit": sys.exit})
    )
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "")
    with pytest.raises(SystemExit, match="does not run on Windows"):
        cli.main()
