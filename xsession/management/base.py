from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from profiles.tenants.errors import Refusal
from xsession.server.startup import prepare_database


class OperatorCommand(BaseCommand):
    """Works on a new data folder and beside a running server, and reports a refusal in one line."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
        "--traceback",
    }

    def prepare(self) -> None:
        prepare_database()

    def note(self, text: str) -> None:
        """Tells the person something on stderr, where it does not disturb a script that reads the output."""
        self.stderr.write(text, style_func=str)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.message) from None


def word(text: str) -> str:
    return text.strip().lower()


def path(text: str) -> Path:
    return Path(text).expanduser()
