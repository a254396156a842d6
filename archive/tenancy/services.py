"""Finding, suspending, resuming and renaming a tenant, for the operator. None needs a tenant's scope."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from django.utils import timezone

from chat.models import Job, ModelCall
from chat.turns.stop import stop_all_turns
from profiles.audit import log
from profiles.identity.models import SignInProvider
from profiles.identity.sso.protocol import callback_url
from profiles.tenants import accounts
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import require_not_deleting

LONGEST_NAME = 150
LONGEST_REASON = 2000
ENDING_TIME = timedelta(seconds=5)
"""How long after a suspension its running work is waited for. It takes under a second on an idle server."""


def find_tenant(slug: str) -> Tenant:
    with all_tenants():
        tenant = Tenant.objects.filter(slug=accounts.clean_slug(slug)).first()
    if tenant is None:
        message = f"There is no tenant {accounts.clean_slug(slug)}. `xsession tenant list` shows them."
        raise Refusal("not_found", message, status=404)
    return tenant


@contextmanager
def locked(tenant_id: UUID) -> Iterator[Tenant]:
    """A transaction in the tenant's scope, with its row locked."""
    with tenant_scope(tenant_id), transaction.atomic():
        tenant = Tenant.objects.select_for_update(no_key=True).first()
        if tenant is None:
            raise not_found("tenant")
        yield tenant


def suspend(*, tenant_id: UUID, who: log.Who, reason: str = "") -> bool:
    """Shuts the tenant's people and programs out, and stops its turns. Returns False if it was suspended."""
    reason = clean_reason(reason)
    with locked(tenant_id) as tenant:
        require_not_deleting(tenant)
        if changed := tenant.suspended_at is None:
            Tenant.objects.update(suspended_at=timezone.now())
            log.record(tenant_id=tenant_id, who=who, action="tenant.suspended", target=tenant, reason=reason)
    with tenant_scope(tenant_id):
        stop_all_turns()
    return changed


def resume(*, tenant_id: UUID, who: log.Who, reason: str = "") -> bool:
    """Lets the same credentials in again, and the waiting work go on. Returns False if it was active."""
    reason = clean_reason(reason)
    with locked(tenant_id) as tenant:
        require_not_deleting(tenant)
        if changed := tenant.suspended_at is not None:
            Tenant.objects.update(suspended_at=None)
            log.record(tenant_id=tenant_id, who=who, action="tenant.resumed", target=tenant, reason=reason)
    return changed


def rename(*, tenant_id: UUID, who: log.Who, name: str | None = None, slug: str | None = None) -> Tenant:
    """Changes the name that members see, the slug, or both. Single sign-on's addresses hold the slug."""
    with locked(tenant_id) as tenant:
        require_not_deleting(tenant)
        before, slug_before = tenant.name, tenant.slug
        tenant.name = before if name is None else _clean_name(name)
        tenant.slug = slug_before if slug is None else accounts.clean_slug(slug)
        if (tenant.name, tenant.slug) == (before, slug_before):
            return tenant
        try:
            tenant.save(update_fields=["name", "slug"])
        except IntegrityError:
            raise invalid("slug", f"Another tenant has the slug {tenant.slug}.") from None
        log.record(
            tenant_id=tenant_id,
            who=who,
            action="tenant.renamed",
            target=tenant,
            before=before,
            after=tenant.name,
            slug_before=slug_before,
            slug_after=tenant.slug,
        )
    return tenant


def sso_warning(before: Tenant, renamed: Tenant) -> str:
    """Says what the tenant's provider must be told after a new slug. Empty if there is nothing."""
    with tenant_scope(before.id):
        if renamed.slug == before.slug or not SignInProvider.objects.exists():
            return ""
    return f"Its single sign-on fails until the provider allows {callback_url(renamed)}"


def wait_for_work_to_end(tenant_id: UUID) -> None:
    """Gives a newly suspended tenant's workers the time to store what they have."""
    with tenant_scope(tenant_id):
        ending = Tenant.objects.filter(suspended_at__gt=Now() - ENDING_TIME)
        jobs = Job.objects.filter(lease__isnull=False, due_at__gt=Now())
        calls = ModelCall.objects.filter(settled=False, created_at__gt=timezone.now() - timedelta(hours=1))
    while ending.exists() and (jobs.exists() or calls.exists()):
        time.sleep(0.05)


def clean_reason(reason: str) -> str:
    if len(reason := " ".join(reason.split())) > LONGEST_REASON or not reason.isprintable():
        raise invalid("reason", f"A reason has at most {LONGEST_REASON:,} characters, all of them visible.")
    return reason


def _clean_name(name: str) -> str:
    name = " ".join(name.replace("\ufeff", "").split())
    # The joiners are part of Persian words and of emoji.
    if not 0 < len(name) <= LONGEST_NAME or not name.translate({0x200C: None, 0x200D: None}).isprintable():
        raise invalid("name", f"A tenant's name has 1 to {LONGEST_NAME} characters, all of them visible.")
    return name
