"""From SQLite to PostgreSQL, in one transaction that commits only if every row reads back the same."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import environ
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection, connections, models, transaction

from profiles.files import write_private
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants
from xsession.backup import postgres
from xsession.backup.bundle import explaining
from xsession.sqlite.base import moved_note

TARGET = "target"
BATCH = 100


def move_database(url: str) -> dict[str, int]:
    """Returns the rows of each table. The SQLite file is only read, and a note puts it out of use."""
    if connection.vendor != "sqlite":
        raise Refusal(
            "invalid", "This moves from SQLite. Unset DATABASE_URL and REDIS_URL, and name the target."
        )
    if not url.startswith(("postgres://", "postgresql://")):
        raise Refusal("invalid", "The target must start with postgres://.")
    described = environ.Env.db_url_config(url)
    connections.settings[TARGET] = connections.configure_settings({"default": described})["default"]
    tables = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    note = moved_note(connection.settings_dict["NAME"])
    with explaining("Nothing was moved"):
        postgres.require_empty(connections[TARGET])
        _migrate_target()
        try:
            # A transaction on the source too, which holds off any command that would write meanwhile.
            with all_tenants(), transaction.atomic(), postgres.replacing_rows(connections[TARGET]):
                counts = {model._meta.db_table: _copy(model) for model in tables if model._meta.managed}
                # Before the commit, so that a crash cannot leave two databases in use.
                place = (
                    f"the PostgreSQL database {described['NAME']} on {described['HOST'] or 'this machine'}"
                )
                write_private(note, place + "\n", replace=True)
        except BaseException:
            note.unlink(missing_ok=True)
            raise
    return counts


def _migrate_target() -> None:
    """Migrates it as the default database, so that no data migration can touch the source by mistake."""
    source = connections["default"]
    connections["default"] = connections[TARGET].copy(alias="default")
    ContentType.objects.clear_cache()
    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    finally:
        connections["default"].close()
        connections["default"] = source
        ContentType.objects.clear_cache()


def _rows(model: type[models.Model], alias: str) -> Any:
    # With no ordering, which may join a table that has not been filled yet.
    return models.QuerySet(model, using=alias).order_by()


def _batches(rows: Iterator[Any]) -> Iterator[list[Any]]:
    while batch := list(islice(rows, BATCH)):
        yield batch


def _copy(model: type[models.Model]) -> int:
    target, table = connections[TARGET], model._meta.db_table
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    statement = postgres.copy_statement(table, [str(field.column) for field in fields], "FROM STDIN")

    def values(rows: Any) -> dict[Any, list[Any]]:
        return {row.pk: [getattr(row, field.attname) for field in fields] for row in rows}

    count = 0
    for batch in map(values, _batches(_rows(model, "default").iterator(BATCH))):
        with target.cursor() as cursor, cursor.copy(statement) as copy:
            for row in batch.values():
                copy.write_row(
                    [f.get_db_prep_save(value, target) for f, value in zip(fields, row, strict=True)]
                )
        if values(_rows(model, TARGET).filter(pk__in=list(batch))) != batch:
            raise Refusal("differs", f"Nothing was moved: a row of {table} did not read back the same.")
        count += len(batch)
    if _rows(model, TARGET).count() != count:
        raise Refusal("differs", f"Nothing was moved: {table} did not arrive whole.")
    return count
