"""Who may read the audit log, and taking a copy of it."""

from collections.abc import Callable, Mapping

from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from profiles.audit.batches import batches
from profiles.audit.export import FORMATS
from profiles.audit.models import Entry
from profiles.tenants.actor import Actor
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Scope

ALIASES: list[Callable[[str], set[str]]] = []
"""Each gives the row ids of the objects that people know by another id, as they do a session."""


def entries(actor: Actor) -> QuerySet[Entry]:
    actor.require(Scope.AUDIT_READ)
    return Entry.objects.all()


def about(object_id: str) -> Q:
    """Matches the rows about an object, and those that name it in their details, as a hold does."""
    wanted = object_id.strip().lower()
    ids = {wanted}.union(*(ids_of(object_id) for ids_of in ALIASES))
    named = (Q(details__contains=f'"{id}"') for id in ids)
    return Q(Q(object_id__in={object_id, *ids}), *named, _connector=Q.OR)


def export_entries(
    *, actor: Actor, rows: QuerySet[Entry], format: str, filters: Mapping[str, object]
) -> StreamingHttpResponse:
    """Streams the rows. The export is recorded first, and ends with that row at the latest."""
    actor.require(Scope.AUDIT_READ)
    tenant = Tenant.objects.get()
    own = actor.audit("audit.exported", tenant, format=format, filters=filters)
    name = f"audit-{tenant.slug}-{own.created_at:%Y%m%d-%H%M%S}.{format}"
    return StreamingHttpResponse(
        FORMATS[format].write(batches(rows, through=own.seq)),
        content_type=FORMATS[format].content_type,
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
