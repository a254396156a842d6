"""The scheduled run. Every worker's beat asks for it, and the database lets one run through a period."""

import logging
import time
from datetime import UTC, datetime

from celery import shared_task
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from archive.policies import policies
from archive.retention.models import Policy
from chat import runtime
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import NOT_SUSPENDED

logger = logging.getLogger(__name__)


@shared_task(name="xsession.run_policies")
def run_policies() -> None:
    """Runs the policies that are due, on another thread: Celery's one thread also starts the turns."""
    runtime.submit(_run_in_background())


async def _run_in_background() -> None:
    try:
        await runtime.in_background(run_due)
    except Exception:
        logger.exception("Could not run the retention policies")


def run_due() -> None:
    period = settings.XSESSION_RETENTION_SECONDS
    began = datetime.fromtimestamp(time.time() // period * period, UTC)
    with all_tenants():
        due = Policy.objects.filter(enabled=True).exclude(last_run_at__gte=began)
    for policy in due.filter(NOT_SUSPENDED):
        with transaction.atomic():
            claimed = due.filter(pk=policy.pk).update(last_run_at=timezone.now())
        if claimed:
            try:
                with tenant_scope(policy.tenant_id):
                    policies.run(policy)
            except Exception:
                logger.exception("Could not run the retention policy %s", policy.id)
