"""Removing old notifications."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from chat import runtime
from chat.jobs import periodic
from chat.models import Notification
from profiles.tenants.scoping import all_tenants
from profiles.tenants.suspension import NOT_SUSPENDED

KEPT_FOR = timedelta(days=90)
"""Longer than a month, so that a quota's warning is not given twice."""
PRUNE_SECONDS = 3600
BATCH = 500


def prune() -> None:
    with all_tenants():
        delete_in_batches(
            Notification.objects.filter(NOT_SUSPENDED, created_at__lt=timezone.now() - KEPT_FOR)
        )


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Deletes in short transactions, between which turns can write."""
    while ids := list(rows.values_list("pk", flat=True)[:BATCH]):
        with transaction.atomic():
            rows.filter(pk__in=ids).delete()


periodic.register(lambda: runtime.in_background(prune), seconds=PRUNE_SECONDS)
