"""Keeps what a change or a deletion would lose, while a legal hold or a least age covers it."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from archive.holds import stops
from archive.holds.safeguard import lock_safeguard
from archive.retention.models import GatewayRecord, KeptCopy
from chat import runtime
from chat.conversations import inventory
from chat.conversations.refused_deletions import Blocked
from chat.files import blobs
from chat.index.engines import empty_the_log
from chat.jobs import periodic
from chat.models import Conversation, LogicalSession, Project, ProjectFile, Rule, SessionReport
from profiles.audit import log
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import NOT_SUSPENDED

GRACE = timedelta(days=7)
"""How long a lifted hold's copies stay, so that one lifted by mistake can be placed again."""
RELEASE_SECONDS = 3600
BATCH = 200
RETENTION = log.Who(None, "retention")
PLACE = ("owner_id", "author_id", "conversation_id", "project_id", "session_id")


@receiver(inventory.content_changing)
def _keep(row: Any, fields: list[str] | None, **kwargs: Any) -> None:
    # A conversation's deletion has passed the gate, and a dropped rule stays in its conversation.
    if (fields is None and isinstance(row, Conversation | Rule)) or not stops.anything_is_kept():
        return
    copy = _placed(row)
    reach = _reach([row.pk], *(getattr(copy, name) for name in PLACE))
    held = reach.holds().exists()
    if not (held or reach.least_age()):
        return
    if fields is None and isinstance(row, Project | LogicalSession):
        _refuse_unless_old(row, reach, held=held)
    # Read again under a lock: of two edits at once, the second must keep what the first wrote.
    now = type(row).objects.select_for_update(no_key=True).filter(pk=row.pk).first() or row
    for name in fields or inventory.CONTENT[type(row)].fields:
        if name in ("original", "extracted"):
            setattr(copy, name, getattr(now, name))
        elif name == "project_id":
            copy.left_project_id = now.project_id
        elif name == "logical_session_id":
            # A least age lets an old session go, and that must not make its conversations young again.
            copy.session_id = now.logical_session_id if held else None
        elif (value := getattr(now, name)) or fields is None:
            copy.values[name] = value
    if copy.values or copy.left_project_id or (copy.conversation_id and copy.session_id):
        copy.deleted, copy.media_type = fields is None, getattr(row, "media_type", "")
        copy.save()


def _placed(row: Any) -> KeptCopy:
    """An empty copy that says whose the row is, and what it is part of."""
    model = type(row)
    owner_id = model.objects.filter(pk=row.pk).values_list(inventory.CONTENT[model].owner, flat=True).first()
    if owner_id is None:
        raise Refusal("not_found", "It was deleted meanwhile.", status=404)
    project_id = row.project_id if isinstance(row, ProjectFile) else None
    return KeptCopy(
        tenant_id=row.tenant_id,
        kind=model._meta.label,
        object_id=row.pk,
        written_at=row.created_at,
        owner_id=owner_id,
        author_id=getattr(row, "uploader_id", None) or getattr(row, "author_id", None),
        conversation_id=row.pk if isinstance(row, Conversation) else getattr(row, "conversation_id", None),
        project_id=row.pk if isinstance(row, Project) else project_id,
        session_id=row.pk if isinstance(row, LogicalSession) else None,
    )


def _reach(
    object_ids: Iterable[Any],
    owner_id: UUID,
    author_id: UUID | None = None,
    conversation_id: UUID | None = None,
    project_id: UUID | None = None,
    session_id: UUID | None = None,
) -> stops.Reach:
    return stops.reach_of(
        people={owner_id, author_id, *stops.former_owners(object_ids)},
        conversation_id=conversation_id,
        project_id=project_id,
        session_id=session_id,
    )


def _refuse_unless_old(row: Project | LogicalSession, reach: stops.Reach, *, held: bool) -> None:
    """Refuses where a copy would not do: these tie conversations to the files and reports behind them."""
    noun = "project" if isinstance(row, Project) else "session"
    if held:
        why = {"holds": list(reach.holds().values_list("pk", flat=True))}
        raise Blocked("legal_hold", f"A legal hold keeps this {noun} from being deleted.", row=row, why=why)
    written_at = stops.newest(
        (type(row).objects.filter(pk=row.pk), "created_at"),
        (ProjectFile.objects.filter(project=row.pk), "created_at"),
        (SessionReport.objects.filter(session=row.pk), "created_at"),
        (reach.conversations, "updated_at"),
    )
    if until := reach.too_young_until(written_at):
        message = too_young(noun, until)
        raise Blocked("least_age", message, row=row, why={"least_age_until": until}, until=until.isoformat())


def too_young(noun: str, until: datetime) -> str:
    return f"A retention policy keeps this {noun} until {until:%Y-%m-%d %H:%M} UTC. It can be deleted then."


def release_all() -> None:
    """Removes, in every tenant, the copies and the holds' gateway records that nothing covers any longer."""
    with all_tenants():
        tenants = (
            KeptCopy.objects.filter(NOT_SUSPENDED)
            .values_list("tenant", flat=True)
            .union(
                GatewayRecord.objects.filter(NOT_SUSPENDED, for_hold=True).values_list("tenant", flat=True)
            )
        )
        ids = list(tenants)
    for tenant_id in ids:
        with tenant_scope(tenant_id):
            for place in list(KeptCopy.objects.values_list(*PLACE).distinct()):
                _release(tenant_id, KeptCopy.objects.filter(**dict(zip(PLACE, place, strict=True))), place)
            records = GatewayRecord.objects.filter(for_hold=True)
            for owner in list(records.values_list("owner_id").distinct()):
                _release(tenant_id, records.filter(owner=owner[0]), owner)


def _release(tenant_id: UUID, rows: QuerySet[Any], place: tuple[Any, ...]) -> None:
    # Asked first with no lock, since nearly always the answer is that all must stay.
    while _free(rows, place):
        with transaction.atomic():
            safeguard = lock_safeguard(tenant_id)
            if count := blobs.delete_references(rows.filter(pk__in=_free(rows, place))):
                log.record(
                    tenant_id=tenant_id,
                    who=RETENTION,
                    action="kept.released",
                    target=safeguard.tenant,
                    kind=rows.model._meta.model_name,
                    member=place[0],
                    count=count,
                )
                transaction.on_commit(empty_the_log)


def _free(rows: QuerySet[Any], place: tuple[Any, ...]) -> list[UUID]:
    reach, now = _reach(rows.values("object_id") if rows.model is KeptCopy else [], *place), timezone.now()
    if reach.holds(lifted_since=now - GRACE).exists():
        return []
    old = rows.filter(created_at__lte=now - (reach.least_age() or timedelta()))
    return list(old.values_list("pk", flat=True)[:BATCH])


periodic.register(lambda: runtime.in_background(release_all), seconds=RELEASE_SECONDS)
