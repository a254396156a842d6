from typing import Any

from django.core.management import CommandParser

from profiles import keyring, sealed
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = (
        "Re-encrypts the stored provider keys: with a new key added to the key file, or with the first of "
        "XSESSION_ENCRYPTION_KEYS. Safe to interrupt, and to run beside the server."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--forget-unreadable",
            action="store_true",
            help="remove the provider keys whose encryption key is lost, so that they can be entered again",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        result = sealed.rotate_keys(forget_unreadable=options["forget_unreadable"])
        self.stdout.write(f"Provider keys re-encrypted: {result.rewritten}. Forgotten: {result.forgotten}.")
        if keyring.uses_file():
            self.stdout.write(f"Back up {keyring.key_file()} again: it has a new key.")
