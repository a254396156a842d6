"""Mailing the notifications that have stayed unread, as each person chooses: all of theirs in one mail."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat import runtime
from chat.jobs import periodic
from chat.models import Job, MailChoice, Notification
from chat.notifications import mail, wording
from profiles.tenants import mails
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden
from profiles.tenants.members import active_members
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import NOT_SUSPENDED

CHECK_SECONDS = 2
MOST_WAITING = 100
"""So that mail to a slow server cannot fill the workers' places. The rest wait as notifications."""
MOST_LINES = 20
LIFETIME = timedelta(days=1)


def choices_of(actor: Actor) -> dict[str, bool]:
    """For each kind that can reach the actor, whether they want it by mail."""
    declined = _declined(actor.principal.id)
    kinds = (
        kind
        for kind in wording.LABELS
        if kind not in wording.FOR_ADMINS or Scope.TENANT_WRITE in actor.scopes
    )
    return {str(kind): kind not in declined for kind in kinds}


@transaction.atomic
def choose(*, actor: Actor, wanted: Mapping[str, bool]) -> None:
    if actor.principal.user is None:
        raise forbidden("A service has no mail address.")
    choice, _ = MailChoice.objects.select_for_update().get_or_create(
        tenant_id=actor.tenant_id, member=actor.principal
    )
    choice.declined = sorted(kind for kind in {*choice.declined, *wanted} if not wanted.get(kind))
    choice.save(update_fields=["declined"])


def mail_what_is_due() -> None:
    with all_tenants():
        due = Notification.objects.filter(NOT_SUSPENDED, mail_at__isnull=False, mail_at__lte=timezone.now())
        if not due.exists():
            return
        room = max(MOST_WAITING - Job.objects.filter(NOT_SUSPENDED, kind=mail.JOB, failures=0).count(), 0)
        recipients = list(due.values_list("tenant_id", "recipient_id").distinct()[:room])
    for tenant_id, recipient_id in recipients:
        with tenant_scope(tenant_id):
            _mail_to(recipient_id)


@transaction.atomic
def _mail_to(recipient_id: UUID) -> None:
    """Also takes those that are not due yet, so that a person gets at most one mail in each delay."""
    waiting = Notification.objects.filter(recipient_id=recipient_id, read_at=None, mail_at__isnull=False)
    # Rows that another process has locked are its to mail, or are being marked as read.
    locked = waiting.select_for_update(of=("self",), skip_locked=True).select_related("actor__user")
    rows = list(locked.order_by("created_at")[:500])
    Notification.objects.filter(pk__in=[row.pk for row in rows]).update(mail_at=None)
    member = active_members().filter(pk=recipient_id, awaiting_link_since=None).first()
    declined = _declined(recipient_id)
    if member and (wanted := [row for row in rows if row.kind not in declined]):
        mails.send(_letter(member, wanted), cause=member)


def _declined(member_id: UUID) -> list[str]:
    return MailChoice.objects.filter(member_id=member_id).values_list("declined", flat=True).first() or []


def _letter(member: Principal, rows: list[Notification]) -> mails.Letter:
    """Holds no title and no session id: a title is often a message's first words."""
    base, team = settings.XSESSION_PUBLIC_URL, member.tenant.name
    lines = Counter(map(wording.sentence, rows))
    shown = [f"- {line}" + f" ({count} times)" * (count > 1) for line, count in lines.items()]
    shown[MOST_LINES:] = ["- And more."] * (len(shown) > MOST_LINES)
    subject = next(iter(lines)) if len(rows) == 1 else f"{len(rows)} notifications"
    body = (
        f"In {team}:\n\n"
        + "\n".join(shown)
        + f"\n\nOpen your inbox:\n{base}/inbox/?tenant={member.tenant_id}\n\n"
        "There you can also choose what is mailed to you.\n"
    )
    return mails.Letter(str(member), f"[{team}] {subject}", body, LIFETIME)


if settings.XSESSION_MAIL_ENABLED:
    periodic.register(lambda: runtime.in_background(mail_what_is_due), seconds=CHECK_SECONDS)
