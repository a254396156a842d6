import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection
from django.utils import timezone

from archive.stored_bytes import stored_bytes
from archive.tenancy import deletion, services
from archive.tenancy.export import export_tenant
from archive.tenancy.overview import Overview, overviews
from archive.tenancy.preview import LEFT_IN_POSTGRESQL, preview_deletion, what_may_be_left
from chat.usage.caps import COLUMNS, spelled
from profiles.audit.log import OPERATOR
from profiles.files import write_private
from profiles.money import from_nanos, plain
from profiles.sizes import rounded_size
from profiles.tenants.accounts import deleted_tenants
from profiles.tenants.models import Tenant
from xsession.management import tenant_caps
from xsession.management.base import OperatorCommand, path

ACTIONS = {
    "suspend": "end its sign-ins, tokens, sockets and turns; nothing is deleted",
    "resume": "end a suspension; the same sign-ins and tokens work again",
    "rename": "change its slug and its name",
    "cap": "show or set its caps on storage, members and spending",
    "export": "write its content and its audit log to a ZIP file",
    "delete": "show what would go or, with --yes, delete it for good",
}
LABELS = {
    "accounts": "accounts in no other tenant",
    "messages": "messages outside archives",
    "files": "stored files",
}


class Command(OperatorCommand):
    help = "Lists tenants, and suspends, resumes, renames, caps, exports or deletes one, even while serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.set_defaults(action="list", json=False, deleted=False)
        actions = parser.add_subparsers(dest="action", metavar="ACTION")
        listing = actions.add_parser("list", help="show members, storage and this month's spending")
        listing.add_argument("--json", action="store_true", help="print exact figures, for a program")
        listing.add_argument("--deleted", action="store_true", help="list the deleted tenants instead")
        parsers = {
            name: actions.add_parser(name, help=text, description=text) for name, text in ACTIONS.items()
        }
        for name, each in parsers.items():
            each.add_argument("slug", metavar="SLUG")
            if name != "rename":
                each.add_argument("--reason", default="", help="goes into the tenant's audit log")
        parsers["rename"].add_argument("new", nargs="?", metavar="NEW", help="the name, which gives the slug")
        parsers["rename"].add_argument("--name", help="the name alone")
        parsers["rename"].add_argument("--slug", dest="new_slug", metavar="SLUG", help="the slug alone")
        tenant_caps.add_arguments(parsers["cap"])
        parsers["export"].add_argument(
            "target",
            nargs="?",
            default=".",
            type=path,
            help="a new .zip file, or a folder; by default, this one",
        )
        parsers["delete"].add_argument("--yes", action="store_true", help="delete it; this cannot be undone")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] in ACTIONS:
            getattr(self, f"_{options['action']}")(services.find_tenant(options["slug"]), options)
        elif options["deleted"]:
            self._list_deleted(as_json=options["json"])
        elif options["json"]:
            self.stdout.write(json.dumps(list(map(_figures, overviews())), indent=1, default=str))
        else:
            heads = ["SLUG", "STATUS", "MEMBERS", "STORAGE", "TOKENS", f"COST ({settings.XSESSION_CURRENCY})"]
            self._table([[*heads, "NAME"], *map(_cells, overviews())])

    def _list_deleted(self, *, as_json: bool) -> None:
        records = [
            {"id": each.tenant_id, "deleted_at": each.created_at.isoformat(timespec="seconds")}
            | {"by": each.actor, "reason": each.reason, **json.loads(each.details)}
            for each in deleted_tenants().order_by("created_at")
        ]
        if as_json:
            self.stdout.write(json.dumps(records, indent=1, default=str))
            return
        names = ("slug", "deleted_at", "by", "reason")
        self._table(
            [["SLUG", "DELETED", "BY", "REASON"], *([each[name] for name in names] for each in records)]
        )

    def _suspend(self, tenant: Tenant, options: dict[str, Any]) -> None:
        changed = services.suspend(tenant_id=tenant.id, who=OPERATOR, reason=options["reason"])
        services.wait_for_work_to_end(tenant.id)
        state = "is suspended" if changed else "was suspended already"
        self._say(f"{tenant.slug} {state}. `xsession tenant resume {tenant.slug}` lets it in again.")

    def _resume(self, tenant: Tenant, options: dict[str, Any]) -> None:
        changed = services.resume(tenant_id=tenant.id, who=OPERATOR, reason=options["reason"])
        self._say(f"{tenant.slug} is active again." if changed else f"{tenant.slug} was not suspended.")

    def _rename(self, tenant: Tenant, options: dict[str, Any]) -> None:
        name, slug = (
            options["new"] if options[key] is None else options[key] for key in ("name", "new_slug")
        )
        if name is None and slug is None:
            raise CommandError("Give the new name, or --name or --slug to change only that.")
        renamed = services.rename(tenant_id=tenant.id, who=OPERATOR, name=name, slug=slug)
        self._say(f"{tenant.slug} now has the slug {renamed.slug} and the name {renamed.name}.")
        if warning := services.sso_warning(tenant, renamed):
            self._say(warning)

    def _cap(self, tenant: Tenant, options: dict[str, Any]) -> None:
        for line in tenant_caps.run(tenant, options):
            self._say(line)

    def _export(self, tenant: Tenant, options: dict[str, Any]) -> None:
        target: Path = options["target"]
        if target.is_dir() or not (target.suffix or target.exists()):
            target /= f"xsession-{tenant.slug}-{timezone.now():%Y%m%d-%H%M%S}.zip"
        if target.exists():
            raise CommandError(f"{target} exists already. Name a new file.")
        problems: list[str] = []
        try:
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            reason = options["reason"]
            pieces = export_tenant(tenant_id=tenant.id, who=OPERATOR, reason=reason, problems=problems)
            write_private(target, pieces, replace=True)
        except OSError as error:
            raise CommandError(f"Cannot write {target}: {error.strerror or error}.") from None
        self._say(f"Wrote {target}: {target.stat().st_size:,} bytes. It is not encrypted.")
        if problems:
            raise CommandError(
                f"Parts that could not be read: {len(problems):,}. MISSING.txt in the ZIP names them."
            )

    def _delete(self, tenant: Tenant, options: dict[str, Any]) -> None:
        preview, size = preview_deletion(tenant.id), rounded_size(stored_bytes(tenant.id))
        self._say(f"Deleting {tenant.slug} ({tenant.name}) removes {size}, in:")
        for name, count in preview.counts.items():
            if count or name == "conversations":
                self._say(f"  {LABELS.get(name, name.replace('_', ' ')):<28}{count:>12,}")
        if not options["yes"]:
            if traces := what_may_be_left():
                self._say(traces)
            for stop in preview.stops:
                self._say(f"It cannot be deleted now. {stop.message}")
            if tenant.deleting_since:
                self._say("Its deletion has begun. A running server finishes it, and so does --yes.")
            else:
                self._say("Nothing was changed." + " Add --yes to delete it for good." * (not preview.stops))
            return
        deletion.begin_deletion(tenant_id=tenant.id, who=OPERATOR, reason=options["reason"])
        self.stdout.flush()
        record = deletion.finish_deletion(tenant.id)
        self._say(f"{tenant.slug} is deleted. Backups, and exports that are kept elsewhere, still hold it.")
        if json.loads(record.details)["needs_compaction"]:
            self._say("The database is too large to rewrite now. `xsession compact` clears the last traces.")
        elif connection.vendor == "postgresql":
            self._say(LEFT_IN_POSTGRESQL)

    def _table(self, rows: Sequence[Sequence[str]]) -> None:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            self._say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())

    def _say(self, line: str) -> None:
        """A tenant chooses its own name, which must not steer the operator's terminal."""
        self.stdout.write("".join(each if each.isprintable() else " " for each in line))


def _figures(overview: Overview) -> dict[str, object]:
    tenant = overview.tenant
    return {
        "id": tenant.id,
        "slug": tenant.slug,
        "name": tenant.name,
        "status": overview.status,
        "members": overview.members,
        "member_cap": tenant.member_cap,
        "stored_bytes": overview.stored_bytes,
        "storage_cap_bytes": tenant.storage_cap_bytes,
        "tokens": overview.tokens,
        "token_cap": tenant.token_cap,
        "cost": _money(overview.cost_nanos),
        "cost_cap": None if tenant.cost_cap_nanos is None else _money(tenant.cost_cap_nanos),
    }


def _cells(overview: Overview) -> list[str]:
    used = {
        "members": f"{overview.members:,}",
        "storage": rounded_size(overview.stored_bytes),
        "tokens": f"{overview.tokens:,}",
        "cost": _money(overview.cost_nanos),
    }
    for measure, column in COLUMNS.items():
        if (cap := getattr(overview.tenant, column)) is not None:
            used[measure] += f" of {spelled(measure, cap)}"
    return [overview.tenant.slug, overview.status, *used.values(), overview.tenant.name]


def _money(nanos: int) -> str:
    return plain(from_nanos(nanos))
