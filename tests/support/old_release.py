"""Stacks that hold what a release stored, and have not been upgraded yet."""

import shutil
import sqlite3
import sys
from contextlib import closing

import psycopg

from tests.support.stack import ROOT, XSESSION, Stack

MAKE_TABLES = """
from xsession.backup import postgres
postgres.migrate_for({{"migrations": {}}})
"""


def stack_of(release, folder, postgres=None, **settings):
    """On PostgreSQL, the release's own migrations make the tables, and its recorded rows fill them."""
    if postgres:
        settings["database_url"] = postgres.url(postgres.new_database())
        settings["XSESSION_ENCRYPTION_KEYS"] = (release / "data/encryption.keys").read_text()
    stack = Stack(folder, **settings)
    shutil.copytree(release / "data", stack.data)
    if postgres:
        recorded = (stack.data / "xsession.sqlite3").rename(folder / "recorded.sqlite3")
        with closing(sqlite3.connect(recorded)) as source:
            stack.python(
                MAKE_TABLES.format(source.execute("SELECT app, name FROM django_migrations").fetchall())
            )
            _copy_rows(source, settings["database_url"])
    return stack


def _copy_rows(source, url):
    with psycopg.connect(url, options="-c timezone=UTC") as target:
        tables = (
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename != 'django_migrations'"
        )
        for (table,) in target.execute(tables).fetchall():
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{column[0]}"' for column in rows.description)
            with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        # Past every recorded id.
        target.execute("SELECT setval(oid, 10000) FROM pg_class WHERE relkind = 'S'")


def kill_upgrade(stack, migration):
    """Starts `serve`, which dies between running that migration and recording it."""
    stack.program = [sys.executable, str(ROOT / "tests/support/killed_upgrade.py"), migration]
    try:
        killed = stack.run("serve", "--port", str(stack.port))
    finally:
        stack.program = XSESSION
    assert killed.returncode == -9, killed.stderr
    return killed.stderr


def contents(database):
    """Every row of a SQLite file, by table."""
    with closing(sqlite3.connect(f"file:{database}?immutable=1", uri=True)) as opened:
        tables = opened.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall()
        return {table: opened.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables}
