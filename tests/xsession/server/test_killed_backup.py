"""A backup copies SQLite's database through a file that no crash can leave behind."""

import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest

from profiles.tenants.models import Tenant
from tests.support.stack import XSESSION, new_key

pytestmark = pytest.mark.one_process

MARKER = "a name that only the database has"
KILLED_WHILE_PACKING = """
import os, signal, zipfile
from xsession.cli import main

zipfile.ZipFile.open = lambda *arguments, **options: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.fixture
def stored(new_stack):
    stack = new_stack(XSESSION_ENCRYPTION_KEYS=new_key())
    stack.python(f"Tenant.objects.create(slug='acme', name={MARKER!r})")
    return stack


def test_a_killed_encrypted_backup_leaves_no_plain_copy_of_the_database(stored):
    script = stored.folder / "killed.py"
    script.write_text(KILLED_WHILE_PACKING)
    stored.program = [sys.executable, str(script)]
    killed = stored.run("backup", "backups", XSESSION_ENCRYPT_FILES="true")
    assert killed.returncode == -9, killed.stderr

    files = [path for path in stored.folder.rglob("*") if path.is_file()]
    holding = {path for path in files if MARKER.encode() in path.read_bytes()}
    assert holding
    assert holding <= set(stored.data.glob("xsession.sqlite3*"))

    stored.program = XSESSION
    assert stored.run("backup", "backups", XSESSION_ENCRYPT_FILES="true").returncode == 0
    assert list(stored.folder.rglob(".backup-*")) == []


def test_the_copy_is_sound_and_needs_no_log_beside_it(stored, tmp_path):
    stored.command("backup", str(tmp_path / "whole.zip"))
    with zipfile.ZipFile(tmp_path / "whole.zip") as bundle:
        assert bundle.getinfo("xsession.sqlite3").compress_type == zipfile.ZIP_DEFLATED
        copy = bundle.extract("xsession.sqlite3", tmp_path)
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("PRAGMA journal_mode").fetchall() == [("delete",)]
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute(f"SELECT name FROM {Tenant._meta.db_table}").fetchall() == [(MARKER,)]
