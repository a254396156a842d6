"""The exports that an operator asks for in the admin. They stay on the server: no browser gets them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from archive.tenancy.export import export_tenant
from profiles.audit import log
from profiles.files import write_private
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant


@dataclass(frozen=True)
class Export:
    path: Path
    size: int

    @property
    def is_draft(self) -> bool:
        """It is being written, or a crash has left it."""
        return self.path.name.startswith(".")


def write_export(*, tenant: Tenant, who: log.Who, reason: str = "") -> tuple[Path, list[str]]:
    """Writes the ZIP into the data folder. Returns its path, and what could not be read."""
    path = _folder(tenant.id) / f"xsession-{timezone.now():%Y%m%d-%H%M%S}.zip"
    problems: list[str] = []
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        pieces = export_tenant(tenant_id=tenant.id, who=who, reason=reason, problems=problems)
        write_private(path, pieces, replace=True)
    except OSError as error:
        raise Refusal(
            "storage_error", f"Cannot write {path}: {error.strerror or error}.", status=507
        ) from None
    return path, problems


def exports_of(tenant_id: UUID) -> list[Export]:
    """The newest first."""
    found = []
    for path in sorted(_folder(tenant_id).glob("*"), key=lambda path: path.name.lstrip("."), reverse=True):
        with suppress(FileNotFoundError):
            found.append(Export(path, path.stat().st_size))
    return found


def _folder(tenant_id: UUID) -> Path:
    return Path(settings.XSESSION_DATA_DIR) / "exports" / str(tenant_id)
