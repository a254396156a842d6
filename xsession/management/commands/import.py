import time
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from archive.imports.foreground import run_here
from archive.imports.formats import SUPPORTED
from archive.imports.services import start_import
from archive.models import Import, Omission
from profiles import sealed
from profiles.tenants import accounts
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import tenant_scope
from profiles.tenants.suspension import require_not_suspended
from xsession.management.base import OperatorCommand, path

PROGRESS_SECONDS = 2


class Command(OperatorCommand):
    help = f"Imports an export of {SUPPORTED}."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=path)
        parser.add_argument(
            "--owner", "--user", "--email", metavar="EMAIL", required=True, help="who gets the conversations"
        )
        parser.add_argument("--tenant", metavar="SLUG", required=True)

    def handle(self, *args: Any, **options: Any) -> None:
        owner = accounts.find_member(email=options["owner"], tenant=options["tenant"])
        if settings.XSESSION_ENCRYPT_FILES and sealed.check_keys():
            self.stderr.write("Made the key file. Back it up: encrypted files are lost without it.")
        with tenant_scope(owner.tenant_id):
            require_not_suspended(owner.tenant)
            try:
                with options["file"].open("rb") as file:
                    job = start_import(actor=Actor(owner), name=options["file"].name, file=file)
            except OSError as error:
                raise CommandError(f"Cannot read {options['file']}: {error.strerror or error}.") from None
            told = time.monotonic()
            for _ in run_here(job):
                if time.monotonic() - told > PROGRESS_SECONDS:
                    told = time.monotonic()
                    job.refresh_from_db()
                    self.stderr.write(f"{job.progress:.0%}: {job.imported} imported")
            job.refresh_from_db()
            self._tell_account(job)
        self.stdout.write(f"Imported {job.imported}, skipped {job.skipped}.")
        if job.status == Import.Status.FAILED:
            raise SystemExit(1)

    def _tell_account(self, job: Import) -> None:
        for problem in job.problems:
            self.stderr.write(": ".join(filter(None, [problem["conversation"], problem["message"]])))
        for kind in (kind for kind in Omission.Kind if kind in job.omitted):
            self.stderr.write(f"{kind.label}:")
            for each in Omission.objects.filter(record=job, kind=kind).order_by("number").iterator():
                self.stderr.write("  " + ": ".join(filter(None, [each.within, each.name])))
        counts = {"extended conversations": job.extended, **job.arrived}
        if arrived := ", ".join(
            f"{name.replace('_', ' ')} {count}" for name, count in counts.items() if count
        ):
            self.stderr.write(f"Arrived: {arrived}.")
