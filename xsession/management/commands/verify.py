from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError, CommandParser

from archive.moves.verification import verify_archives
from chat.documents import verification as files_index
from chat.files.verification import verify_blobs
from chat.search import upkeep
from profiles.audit.verify import chained_tenants, verify_chain
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import all_tenants
from xsession.management.base import OperatorCommand, word


class Command(OperatorCommand):
    help = (
        "Checks every archive and attached file, the audit log's hash chains, and the search index. "
        "It changes nothing, may run beside the server, and fails if it finds a problem."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--head",
            action="append",
            default=[],
            type=word,
            metavar="SLUG=HASH",
            help="a head hash that an earlier run printed, which must still be in that tenant's chain",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        problems = list(self._audit(options["head"]))
        archives = verify_archives()
        self.stdout.write(f"Sound archives: {archives.sound:,}.")
        sound_files, file_problems = verify_blobs()
        self.stdout.write(f"Sound files: {sound_files:,}.")
        problems += [*archives.problems, *file_problems, *upkeep.problems(), *files_index.problems()]
        for problem in problems:
            self.stdout.write(problem)
        if problems:
            raise CommandError(f"Problems found: {len(problems):,}.")
        self.stdout.write("No problem found.")

    def _audit(self, heads: list[str]) -> Iterator[str]:
        with all_tenants():
            slugs = dict(Tenant.objects.values_list("id", "slug"))
            deleting = set(Tenant.objects.exclude(deleting_since=None).values_list("id", flat=True))
        kept = {slug.strip(): hash for slug, _, hash in (head.partition("=") for head in heads)}
        for slug, hash in kept.items():
            if not hash or slug not in slugs.values():
                raise CommandError(f"--head takes a tenant's slug and its hash, as SLUG=HASH, not {slug!r}.")
        for slug, id in sorted((slugs.get(id, str(id)), id) for id in {*slugs, *chained_tenants()}):
            if id in deleting:
                yield f"The deletion of {slug} has not ended. Run `xsession tenant delete {slug} --yes`."
                continue
            verdict = verify_chain(id, kept_head=kept.get(slug, ""))
            if verdict.problem:
                yield f"Audit log of {slug}: {verdict.problem}."
            else:
                self.stdout.write(f"Audit log of {slug}: {verdict.rows:,} rows, head {verdict.head}")
