"""Deleting a tenant's rows from every table. The tables and their order come from the models."""

import time
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import connection, transaction
from django.db.models import Model, QuerySet

from archive.tenancy import people
from chat.index.engines import engine
from chat.jobs.steps import Steps
from chat.models import Attachment, Backlog, IndexedFile, Job, MemorySettings, Passage, ProjectFile
from profiles.audit.models import Chain, Entry
from profiles.tenants.models import Grant, Principal
from profiles.tenants.scoping import tenant_scope

STARTED = "tenant.deletion_started"
"""The one audit row that stays to the end, since the operator's record is made from it."""
FIRST: Sequence[type[Model]] = (Job, MemorySettings, Attachment, ProjectFile, Backlog, IndexedFile)
"""Without these, no worker and no indexer writes for the tenant."""
IDS_A_READ = 20_000
MOST_ROWS = 400
BATCH_SECONDS = 0.05
"""What a transaction aims at. Rows differ too much in size for a fixed number."""


def in_order() -> list[type[Model]]:
    """Every model with a tenant's column, each after those that point at it. `Chain` goes with the tenant."""
    models = [
        model
        for model in apps.get_models()
        if not model._meta.proxy and any(field.attname == "tenant_id" for field in model._meta.fields)
    ]
    ordered: list[type[Model]] = []

    def add(model: type[Model]) -> None:
        if model not in ordered:
            for other in models:
                if other is not model and _pointers(other, model):
                    add(other)
            ordered.append(model)

    for model in (*FIRST, *models):
        add(model)
    return [model for model in ordered if model is not Chain]


def rows_of(model: type[Model], tenant_id: UUID) -> QuerySet[Any]:
    rows = model._base_manager.filter(tenant_id=tenant_id).order_by()
    return rows.exclude(action=STARTED) if model is Entry else rows


def any_left(tenant_id: UUID) -> bool:
    return any(rows_of(model, tenant_id).exists() for model in in_order())


def remove_rows(tenant_id: UUID) -> Steps:
    """Finds ids with no lock, and deletes them in short transactions, one a step."""
    for model in in_order():
        size = 10
        while ids := list(rows_of(model, tenant_id).values_list("pk", flat=True)[:IDS_A_READ]):
            while ids:
                with tenant_scope(tenant_id), transaction.atomic():
                    began = time.monotonic()
                    _remove(model, tenant_id, ids[:size])
                del ids[:size]
                quick = time.monotonic() - began < BATCH_SECONDS
                size = min(size * 2, MOST_ROWS) if quick else max(size // 2, 1)
                yield


def delete_rows(model: type[Model], ids: Sequence[Any]) -> None:
    """Plain SQL: Django's `delete` would load the rows, cascade without bound, and refuse the audit log."""
    key: Any = model._meta.pk
    table, column = map(connection.ops.quote_name, (model._meta.db_table, key.column))
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {table} WHERE {column} IN ({', '.join(['%s'] * len(ids))})",
            [key.get_db_prep_value(id, connection) for id in ids],
        )


def _remove(model: type[Model], tenant_id: UUID, ids: Sequence[Any]) -> None:
    if model is Passage:
        engine().remove(ids)
    elif model is Grant:
        people.remove_oauth(ids)
    elif model is Principal:
        people.remove_accounts(tenant_id, ids)
    for name in _pointers(model, model):
        model._base_manager.filter(**{f"{name}__in": ids}).update(**{name: None})
    delete_rows(model, ids)


def _pointers(model: type[Model], target: type[Model]) -> list[str]:
    """The model's foreign keys to the target that the database enforces."""
    fields: Any = model._meta.fields
    return [field.name for field in fields if field.related_model is target and field.db_constraint]
