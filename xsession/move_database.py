"""From SQLite to PostgreSQL, in one transaction that commits only if every row reads back the same."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import environ
from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, models, transaction

from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants

TARGET = "target"
BATCH = 100
MADE_BY_MIGRATING = (Permission, ContentType)


def move_database(url: str) -> dict[str, int]:
    """Returns the rows of each table. The SQLite file is only read."""
    if connection.vendor != "sqlite":
        raise Refusal(
            "invalid", "This moves from SQLite. Unset DATABASE_URL and REDIS_URL, and name the target."
        )
    if not url.startswith(("postgres://", "postgresql://")):
        raise Refusal("invalid", "The target must start with postgres://.")
    described = {"default": environ.Env.db_url_config(url)}
    connections.settings[TARGET] = connections.configure_settings(described)["default"]
    tables = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    try:
        call_command("migrate", database=TARGET, verbosity=0, interactive=False, skip_checks=True)
        # A transaction on the source too, which holds off any command that would write meanwhile.
        with all_tenants(), transaction.atomic(), transaction.atomic(TARGET):
            if any(_rows(model, TARGET).exists() for model in tables if model not in MADE_BY_MIGRATING):
                raise Refusal("invalid", "The target database holds data. Name a new, empty one.")
            for model in MADE_BY_MIGRATING:
                _rows(model, TARGET)._raw_delete(TARGET)
            counts = {model._meta.db_table: _copy(model) for model in tables}
            with connections[TARGET].cursor() as cursor:
                for statement in connections[TARGET].ops.sequence_reset_sql(no_style(), tables):
                    cursor.execute(statement)
    except DatabaseError as error:
        raise Refusal("invalid", f"Nothing was moved. {str(error).strip().splitlines()[0]}") from None
    return counts


def _rows(model: type[models.Model], alias: str) -> Any:
    return models.QuerySet(model, using=alias)


def _batches(model: type[models.Model]) -> Iterator[list[Any]]:
    rows = _rows(model, "default").iterator(BATCH)
    while batch := list(islice(rows, BATCH)):
        yield batch


def _copy(model: type[models.Model]) -> int:
    fields = model._meta.concrete_fields

    def values(rows: Any) -> dict[Any, list[Any]]:
        return {row.pk: [getattr(row, field.attname) for field in fields] for row in rows}

    for batch in _batches(model):
        # `raw`, as when loading a fixture, so that no time is set anew.
        _rows(model, TARGET)._insert(batch, fields=fields, raw=True, using=TARGET)
        if values(_rows(model, TARGET).filter(pk__in=[row.pk for row in batch])) != values(batch):
            raise Refusal(
                "differs", f"Nothing was moved: a row of {model._meta.db_table} did not read back the same."
            )
    count: int = _rows(model, "default").count()
    if _rows(model, TARGET).count() != count:
        raise Refusal("differs", f"Nothing was moved: {model._meta.db_table} did not arrive whole.")
    return count
