"""The queue of deliveries: claiming those that are due, recording an attempt, and pruning the old.

They are not jobs. A receiver that is down can have any number waiting for days, and jobs share their
tenant's places in a worker with its turns.
"""

import random
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from chat import runtime
from chat.jobs import periodic
from chat.models import Delivery, Webhook
from chat.notifications.notify import Kind, admins, notify
from chat.notifications.pruning import PRUNE_SECONDS, delete_in_batches
from chat.webhooks import lapses
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import NOT_SUSPENDED

AT_ONCE = 8
"""For each webhook, in each process. Webhooks share no limit, so a slow one holds up only itself."""
ANSWER_SECONDS = 10
PAUSES = (5, 30, 120, 600, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600, 24 * 3600)
"""In seconds, after each failure. After one more it is given up."""
FAILURES_TO_TELL = 4
ATTEMPTS_KEPT = 20
KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Attempt:
    delivery: Delivery
    at: datetime
    milliseconds: int
    status: int | None
    error: str
    """Our own words, never the receiver's. Empty if it arrived."""
    retry_after: int = 0


def record_and_claim(ended: Sequence[Attempt], busy: Mapping[UUID, int]) -> list[Delivery]:
    """Records the attempts and claims what is due, in one transaction. `busy` counts those under way."""
    wanted = [each for each in _webhooks_with_work() if busy.get(each.id, 0) < AT_ONCE]
    if not (ended or wanted):
        return []
    claimed = []
    with transaction.atomic():
        failed = [attempt for attempt in ended if _record(attempt) and attempt.error]
        for webhook in wanted:
            claimed += _claim(webhook, AT_ONCE - busy.get(webhook.id, 0))
    for attempt in failed:
        _tell_admins(attempt)
    return claimed


def prune() -> None:
    with all_tenants():
        delete_in_batches(Delivery.objects.filter(NOT_SUSPENDED, created_at__lt=timezone.now() - KEPT_FOR))


def _due(now: datetime) -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__isnull=False, due_at__lte=now)


@prepared.select
def _with_work(now: datetime) -> QuerySet[Webhook]:
    has_work = Exists(_due(now).filter(webhook=OuterRef("pk")))
    return Webhook.objects.filter(has_work, NOT_SUSPENDED, enabled=True).select_related("owner")


def _webhooks_with_work() -> list[Webhook]:
    with all_tenants():
        found = _with_work(timezone.now())
    standing = []
    for webhook in found:
        with tenant_scope(webhook.tenant_id):
            if not lapses.switch_off_if_lapsed(webhook):
                standing.append(webhook)
    return standing


def _claim(webhook: Webhook, most: int) -> list[Delivery]:
    """Takes a lease on the oldest. If this process dies, they are due again when that ends."""
    lease = uuid.uuid4()
    until = timezone.now() + timedelta(seconds=ANSWER_SECONDS + settings.XSESSION_LEASE_SECONDS)
    with tenant_scope(webhook.tenant_id):
        due = _due(timezone.now()).filter(webhook=webhook).order_by("due_at")
        claimed = list(due.select_for_update(skip_locked=True)[:most])
        Delivery.objects.filter(pk__in=[each.pk for each in claimed]).update(lease=lease, due_at=until)
    for delivery in claimed:
        delivery.lease, delivery.webhook = lease, webhook
    return claimed


def _record(attempt: Attempt) -> bool:
    """Returns False if the delivery has been claimed or queued again meanwhile."""
    delivery, status, due_at = attempt.delivery, Delivery.Status.DELIVERED, None
    if attempt.error:
        status = Delivery.Status.FAILED
        if delivery.failures < len(PAUSES):
            pause = max(PAUSES[delivery.failures] * random.uniform(1, 1.1), attempt.retry_after)
            status, due_at = Delivery.Status.PENDING, timezone.now() + timedelta(seconds=pause)
        delivery.failures += 1
    entry = {
        "at": attempt.at.isoformat(),
        "status": attempt.status,
        "error": attempt.error,
        "milliseconds": attempt.milliseconds,
    }
    with tenant_scope(delivery.tenant_id):
        changed = Delivery.objects.filter(pk=delivery.pk, lease=delivery.lease).update(
            status=status,
            due_at=due_at,
            lease=None,
            failures=delivery.failures,
            attempts=[*delivery.attempts, entry][-ATTEMPTS_KEPT:],
        )
    return bool(changed)


def _tell_admins(attempt: Attempt) -> None:
    webhook = attempt.delivery.webhook
    with tenant_scope(webhook.tenant_id):
        if attempt.status == 410:
            lapses.switch_off(webhook, "gone")
        elif attempt.delivery.failures >= FAILURES_TO_TELL:
            with transaction.atomic():
                today = f"{webhook.id} failing on {timezone.localdate()}"
                notify(Kind.WEBHOOK_FAILING, to=admins(), about=webhook, once=today)


periodic.register(lambda: runtime.in_background(prune), seconds=PRUNE_SECONDS)
