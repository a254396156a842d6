from typing import Any

from django.core.management import CommandError

from xsession import doctor
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Checks the database, broker, workers, storage and keys, and names the fix for each problem."

    def prepare(self) -> None:
        """A database that cannot be prepared is one of the things to report."""

    def handle(self, *args: Any, **options: Any) -> None:
        problems = 0
        for name, finding in doctor.examine():
            self.stdout.write(f"{finding.level:8}{name:9}{finding.text}")
            problems += finding.level == "problem"
        if problems:
            raise CommandError(f"Problems found: {problems}.")
