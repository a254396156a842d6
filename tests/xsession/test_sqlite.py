"""No write may overlap a checkpoint, or SQLite before 3.51.3 can lose it."""

import fcntl
import sqlite3
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import OperationalError, connection, transaction

from profiles.tenants.models import User
from xsession.server.startup import prepare_database

pytestmark = [pytest.mark.one_process, pytest.mark.django_db(transaction=True)]

WRITES = {
    "an insert that returns its id": lambda: User.objects.create(email="a@example.com"),
    "an update": lambda: User.objects.update(name="A"),
    "a transaction": transaction.atomic(lambda: User.objects.update(name="A")),
    "many rows": lambda: connection.cursor().executemany("DELETE FROM django_session WHERE %s", [[0]]),
    "a common table": lambda: connection.cursor().execute("WITH a AS (SELECT 1) DELETE FROM django_session"),
}


def lock_file():
    return Path(f"{connection.settings_dict['NAME']}.lock").open("a")


def log():
    return Path(f"{connection.settings_dict['NAME']}-wal")


@pytest.mark.parametrize("write", WRITES)
def test_a_write_waits_for_another_process_and_a_read_does_not(write, monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.01)
    with lock_file() as theirs:
        fcntl.flock(theirs, fcntl.LOCK_EX)
        assert User.objects.count() == 0
        with pytest.raises(OperationalError, match="locked"):
            WRITES[write]()
    WRITES[write]()
    with lock_file() as theirs:
        fcntl.flock(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_write_that_returns_rows_has_committed_before_they_are_read():
    User.objects.bulk_create(User(email=f"{name}@example.com") for name in "abc")
    with connection.cursor() as cursor:
        cursor.execute("UPDATE tenants_user SET name = 'New' RETURNING name")
        other = sqlite3.connect(connection.settings_dict["NAME"])
        assert other.execute("SELECT DISTINCT name FROM tenants_user").fetchall() == [("New",)]
        other.close()
        assert [cursor.fetchone(), *cursor.fetchmany(1), *cursor] == [("New",)] * 3


def test_the_log_is_emptied_only_under_the_lock_and_after_the_commit(monkeypatch):
    User.objects.create(email="a@example.com")
    with monkeypatch.context() as patch, lock_file() as theirs:
        patch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.01)
        fcntl.flock(theirs, fcntl.LOCK_EX)
        connection.empty_write_ahead_log()
        assert log().stat().st_size
    with transaction.atomic():
        connection.empty_write_ahead_log()
        User.objects.update(name="A")
    assert log().stat().st_size == 0
    assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (30_000,)


def test_a_sqlite_that_is_too_old_is_refused(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CommandError, match=r"needs SQLite 3\.35"):
        prepare_database()
