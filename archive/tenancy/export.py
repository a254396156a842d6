"""The operator's export of a tenant: the ZIP that its admins can download, and its audit log."""

from collections.abc import Iterator
from uuid import UUID

from archive.exports.bundle import Files, files_of_tenant, zipped
from archive.tenancy.services import clean_reason, locked
from profiles import storage
from profiles.audit import log
from profiles.audit.batches import batches
from profiles.audit.export import FORMATS
from profiles.audit.models import Chain, Entry
from profiles.tenants.scoping import tenant_scope
from profiles.tenants.suspension import require_not_deleting

AUDIT_LOG = "audit.ndjson"


def export_tenant(*, tenant_id: UUID, who: log.Who, reason: str = "", problems: list[str]) -> Iterator[bytes]:
    """Gives the ZIP piece by piece, and adds to `problems` what could not be read."""
    with locked(tenant_id) as tenant:
        require_not_deleting(tenant)
    files = files_of_tenant(tenant, who=who, reason=clean_reason(reason), problems=problems)
    return zipped(_with_audit_log(tenant_id, files))


def _with_audit_log(tenant_id: UUID, files: Files) -> Files:
    yield from files
    with tenant_scope(tenant_id), storage.reporting():
        lines = FORMATS["ndjson"].write(batches(Entry.objects.all(), through=Chain.objects.get().seq))
        file = storage.scratch()
        file.writelines(line.encode() for line in lines)
        file.seek(0)
    # A deletion that began meanwhile may have taken rows that nothing else would miss.
    with locked(tenant_id) as tenant:
        require_not_deleting(tenant)
    yield AUDIT_LOG, file
