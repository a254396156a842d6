"""Reads and fills PostgreSQL's tables with COPY, so that no client program of a matching version is needed.

The rows are saved with the list of applied migrations, which makes their tables again in any later release.
"""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from psycopg import sql

from profiles.storage import PIECE
from profiles.tenants.models import Tenant, User
from xsession.backup.bundle import TABLES, refused
from xsession.migration_models import build_models_on_demand
from xsession.migration_steps import WholeSteps
from xsession.requirements import unmet_requirement

MIGRATIONS = "django_migrations"


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same moment. Writers do not wait for it."""
    if not (tables := columns_by_table(connection)):
        raise refused("The database has none of xsession's tables. Set DATABASE_URL to the server's.")
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("SET LOCAL statement_timeout = 0")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            # Before the first query: a table that a migration rewrote after it would seem empty.
            cursor.execute(f"LOCK {_names(tables)} IN ACCESS SHARE MODE")
        yield


def dump(bundle: zipfile.ZipFile) -> dict[str, Any]:
    """Writes the tables, inside a `snapshot`, and returns their description for the manifest."""
    tables = columns_by_table(connection)
    with connection.cursor() as cursor:
        for table, columns in tables.items():
            entry = zipfile.ZipInfo(TABLES + table)
            entry.compress_type = zipfile.ZIP_DEFLATED
            with (
                bundle.open(entry, "w", force_zip64=True) as member,
                cursor.copy(copy_statement(table, columns, "TO STDOUT")) as rows,
            ):
                for row in rows:
                    member.write(row)
    return {"migrations": sorted(MigrationRecorder(connection).applied_migrations()), "tables": tables}


def migrate_for(described: dict[str, Any]) -> None:
    """Gives an empty database the tables that the backed-up one had."""
    require_empty(connection)
    steps = WholeSteps()
    executor = MigrationExecutor(connection, steps.on_progress)
    wanted = {(app, name) for app, name in described["migrations"] if app in executor.loader.migrated_apps}
    if not wanted <= executor.loader.disk_migrations.keys():
        raise refused("This backup is of a newer xsession. Upgrade first.")
    if not executor.loader.applied_migrations.keys() <= wanted:
        raise refused(
            "The database has the tables of a newer xsession than the backup. Name a new, empty one."
        )
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    for migration, _ in plan:
        build_models_on_demand(migration)
    with steps:
        executor.migrate([], plan=[step for step in plan if (step[0].app_label, step[0].name) in wanted])


def load(bundle: zipfile.ZipFile, described: dict[str, Any]) -> None:
    with replacing_rows(connection), connection.cursor() as cursor:
        for table, columns in described["tables"].items():
            with (
                bundle.open(TABLES + table) as member,
                cursor.copy(copy_statement(table, columns, "FROM STDIN")) as rows,
            ):
                while piece := member.read(PIECE):
                    rows.write(piece)


def require_empty(database: Any) -> None:
    """Rows that a migration or a first start made are no one's data."""
    if lacking := unmet_requirement(database):
        raise refused(lacking)
    with database.cursor() as cursor:
        for table in {Tenant._meta.db_table, User._meta.db_table} & set(database.introspection.table_names()):
            cursor.execute(f"SELECT FROM {_names([table])} LIMIT 1")
            if cursor.rowcount:
                raise refused("The target database holds data. Name a new, empty one.")


@contextmanager
def replacing_rows(database: Any) -> Iterator[None]:
    """One transaction, in which the caller fills the emptied tables in any order."""
    with transaction.atomic(database.alias), database.cursor() as cursor:
        tables = columns_by_table(database)
        cursor.execute("SET LOCAL statement_timeout = 0")
        cursor.execute(f"LOCK {_names(tables)}")
        require_empty(database)
        cursor.execute(f"TRUNCATE {_names(tables)}")
        yield
        for table in tables:
            for counter in database.introspection.get_sequences(cursor, table):
                last = f"SELECT coalesce(max({_names([counter['column']])}), 0) FROM {_names([table])}"
                cursor.execute(f"SELECT setval(%s, ({last}) + 1, false)", [_names([counter["name"]])])


def columns_by_table(database: Any) -> dict[str, list[str]]:
    """xsession's tables as the database has them, which may be as an earlier release made them."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    named = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    with database.cursor() as cursor:
        cursor.execute(
            "SELECT relname, array_agg(attname::text ORDER BY attnum) "
            "FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid "
            "WHERE relkind = 'r' AND pg_table_is_visible(pg_class.oid) "
            "AND attnum > 0 AND NOT attisdropped AND attgenerated = '' GROUP BY relname ORDER BY relname"
        )
        return {
            table: columns
            for table, columns in cursor.fetchall()
            if table != MIGRATIONS and (table in named or table.startswith(prefixes))
        }


def copy_statement(table: str, columns: Iterable[str], direction: str) -> str:
    return f"COPY {_names([table])} ({_names(columns)}) {direction}"


def _names(names: Iterable[str]) -> str:
    return sql.SQL(", ").join(map(sql.Identifier, names)).as_string()
