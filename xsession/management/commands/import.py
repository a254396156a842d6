import time
from typing import Any

from django.core.management import CommandError, CommandParser

from archive.imports import importer
from archive.imports.services import start_import
from archive.models import Import
from profiles.tenants import accounts
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import tenant_scope
from xsession.management.base import OperatorCommand, path

PROGRESS_SECONDS = 2


class Command(OperatorCommand):
    help = "Imports an export of ChatGPT, Claude, LibreChat, Open WebUI or xsession."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=path)
        parser.add_argument(
            "--owner", "--user", "--email", metavar="EMAIL", required=True, help="who gets the conversations"
        )
        parser.add_argument("--tenant", metavar="SLUG", required=True)

    def handle(self, *args: Any, **options: Any) -> None:
        owner = accounts.find_member(email=options["owner"], tenant=options["tenant"])
        with tenant_scope(owner.tenant_id):
            try:
                with options["file"].open("rb") as file:
                    job = start_import(actor=Actor(owner), name=options["file"].name, file=file, wake=False)
            except OSError as error:
                raise CommandError(f"Cannot read {options['file']}: {error.strerror or error}.") from None
            self._job, self._told = job, time.monotonic()
            # A running server may get to it first.
            while job.status == Import.Status.RUNNING:
                if claimed := importer.claim(job.id):
                    importer.run(claimed, go_on=self._tell)
                else:
                    time.sleep(0.2)
                    self._tell()
                job.refresh_from_db()
        for problem in job.problems:
            self.stderr.write(": ".join(filter(None, [problem["conversation"], problem["message"]])))
        self.stdout.write(f"Imported {job.imported}, skipped {job.skipped}.")
        if job.status == Import.Status.FAILED:
            raise SystemExit(1)

    def _tell(self) -> bool:
        if time.monotonic() - self._told > PROGRESS_SECONDS:
            self._told = time.monotonic()
            self._job.refresh_from_db()
            self.stderr.write(f"{self._job.progress:.0%}: {self._job.imported} imported")
        return True
