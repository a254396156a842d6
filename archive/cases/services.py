"""What an admin or an auditor does with a case. Nothing is shown before it is on record."""

from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from archive.cases import scan, signing
from archive.cases.context import Context, context_of
from archive.cases.export import Export
from archive.cases.models import Case, Hit
from chat.index.engines import empty_the_log
from chat.jobs import queue
from chat.models import Conversation, Job
from chat.search.query import parse
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope

DELETE_BATCH = 2000


def cases(actor: Actor) -> QuerySet[Case]:
    """The tenant's cases."""
    actor.require(Scope.CASES_READ)
    return Case.objects.select_related("opened_by__user")


def access_case(*, actor: Actor, case_id: UUID) -> Case:
    for case in cases(actor).filter(pk=case_id):
        return case
    raise not_found("case")


@transaction.atomic
def open_case(
    *,
    actor: Actor,
    name: str,
    reason: str,
    members: Collection[UUID] = (),
    query: str = "",
    since: date | None = None,
    until: date | None = None,
) -> Case:
    """Starts the search. A day with no time counts whole, in UTC, at either end."""
    cases(actor)
    if not reason.strip():
        raise invalid("reason", "Give a reason. It goes into the audit log.")
    if query.strip() and not parse(query):
        raise invalid("query", "This has no word to look for. Leave it empty to find everything.")
    if unknown := set(members) - set(Principal.objects.filter(pk__in=members).values_list("pk", flat=True)):
        raise invalid("members", f"No member has the id {min(unknown)}.")
    start, end = _moment(since, "since", days=0), _moment(until, "until", days=1)
    if start and end and start >= end:
        raise invalid("until", "The period ends before it begins.")
    signing.key_of(actor.tenant_id)
    case = Case.objects.create(
        tenant_id=actor.tenant_id,
        name=name,
        reason=reason.strip(),
        opened_by=actor.principal,
        members=list(map(str, dict.fromkeys(members))),
        query=query.strip(),
        since=start,
        until=end,
    )
    queue.enqueue_for(actor.principal, kind=scan.CASE, subject_id=case.id)
    # The words stay out of the log, which is for good: they are often a quotation.
    terms = {"members": case.members, "since": start, "until": end, "has_words": bool(case.query)}
    actor.audit("case.opened", case, reason=case.reason, **terms)
    return case


def list_hits(*, actor: Actor, case_id: UUID) -> QuerySet[Hit]:
    """Records that the caller reads a page of the hits."""
    case = access_case(actor=actor, case_id=case_id)
    actor.audit("case.hits_listed", case, reason=case.reason)
    return _hits(case).defer("conversation__system_prompt", "conversation__client")


def read_hit(*, actor: Actor, case_id: UUID, hit_id: UUID, after: int | None = None) -> Context:
    case = access_case(actor=actor, case_id=case_id)
    for hit in _hits(case).filter(pk=hit_id):
        context = context_of(hit, after)
        where = {hit.subject_kind: hit.subject_id, "owner": str(hit.owner)}
        actor.audit("case.hit_read", case, reason=case.reason, hit=hit.number, after=after, **where)
        return context
    raise not_found("hit")


def export_case(*, actor: Actor, case_id: UUID) -> tuple[Case, Iterator[bytes]]:
    """Returns the ZIP's bytes as they are made. Its manifest names the audit row of this export."""
    case = access_case(actor=actor, case_id=case_id)
    if case.status != Case.Status.READY:
        advice = "Wait for it to end." if case.status == Case.Status.SEARCHING else "Open a new case."
        raise Refusal("case_not_ready", f"This case's search is not complete. {advice}", status=409)
    key = signing.key_of(actor.tenant_id)
    head = actor.audit(
        "case.exported", case, reason=case.reason, hits=case.hit_count, signer=signing.fingerprint()
    )
    return case, Export(case, key=key, head=head).pieces()


def delete_case(*, actor: Actor, case_id: UUID, reason: str = "") -> None:
    """Ends the search, and removes the case and its hits. What it found is untouched."""
    case = access_case(actor=actor, case_id=case_id)
    actor.require(Scope.TENANT_WRITE)
    with transaction.atomic():
        for job in Job.objects.filter(kind=scan.CASE, subject_id=case.id):
            queue.finish(job)
        # So that a deletion which is cut short leaves nothing that could be exported as whole.
        Case.objects.filter(pk=case.pk).update(status=Case.Status.FAILED, ended_at=timezone.now())
        actor.audit("case.deleted", case, reason=reason)
    for start in range(0, case.hit_count, DELETE_BATCH):
        with transaction.atomic():
            Hit.objects.filter(case=case, number__lte=start + DELETE_BATCH).delete()
    with transaction.atomic():
        case.delete()
        transaction.on_commit(empty_the_log)


def _hits(case: Case) -> QuerySet[Hit]:
    hits = Hit.objects.filter(case=case).select_related("owner__user", "conversation")
    return hits.exclude(conversation__status=Conversation.Status.DELETING)


def _moment(given: date | None, field: str, *, days: int) -> datetime | None:
    if given is None or isinstance(given, datetime):
        return given
    try:
        return datetime.combine(given, time(), UTC) + timedelta(days=days)
    except OverflowError:
        raise invalid(field, "This date is too far off. Leave it empty for no limit.") from None
