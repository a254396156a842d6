"""What xsession needs of its database."""

import sqlite3
from contextlib import closing

from django.apps import apps
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader

OLDEST_SQLITE = (3, 35)
PACKAGES = {"archive", "chat", "profiles"}


def unmet_requirement(connection: BaseDatabaseWrapper) -> str:
    """Says what the database lacks and how to supply it, or returns an empty text."""
    return _of_sqlite() if connection.vendor == "sqlite" else _of_postgresql(connection)


def of_a_newer_release(loader: MigrationLoader) -> str:
    """Says so if a later xsession has migrated the database, or returns an empty text."""
    ours = {app.label for app in apps.get_app_configs() if app.name.partition(".")[0] in PACKAGES}
    for app, name in sorted(loader.applied_migrations.keys() - loader.disk_migrations.keys()):
        if app in ours:
            return (
                f"A newer xsession has migrated this database ({app}.{name}). "
                "Install that one again, or restore the database from before its upgrade."
            )
    return ""


def _of_sqlite() -> str:
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            trial.executescript("CREATE VIRTUAL TABLE t USING fts5(a); SELECT * FROM json_each('[]')")
            if sqlite3.sqlite_version_info >= OLDEST_SQLITE:
                return ""
            lacking = ""
        except sqlite3.OperationalError:
            lacking = " without one of them"
    return (
        f"xsession needs SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later with FTS5 and JSON, and this "
        f"Python has {sqlite3.sqlite_version}{lacking}. Use another Python, or PostgreSQL."
    )


def _of_postgresql(connection: BaseDatabaseWrapper) -> str:
    with connection.cursor() as cursor:
        cursor.execute("SHOW server_encoding")
        [encoding] = cursor.fetchone()
    if encoding == "UTF8":
        return ""
    return (
        f"xsession needs a PostgreSQL database in UTF8, and this one is in {encoding}. Make one with "
        "`createdb -E UTF8 -T template0 NAME`; `xsession backup` and `restore-backup` carry any data over."
    )
