from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from profiles import file_keys, keyring, sealed
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = (
        "Re-encrypts the stored provider keys and files: with a new key added to the key file, or with the "
        "first of XSESSION_ENCRYPTION_KEYS. With XSESSION_ENCRYPT_FILES, it encrypts the plain files too. "
        "Safe to interrupt, and to run beside the server."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--forget-unreadable",
            action="store_true",
            help="remove the provider keys whose encryption key is lost, so that they can be entered again",
        )
        parser.add_argument("--decrypt-files", action="store_true", help="make the stored files plain again")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["decrypt_files"] and settings.XSESSION_ENCRYPT_FILES:
            raise CommandError("Unset XSESSION_ENCRYPT_FILES first, here and for the server.")
        result = sealed.rotate_keys(forget_unreadable=options["forget_unreadable"])
        self.stdout.write(f"Provider keys re-encrypted: {result.rewritten}. Forgotten: {result.forgotten}.")
        if keyring.uses_file():
            self.stdout.write(f"Back up {keyring.key_file()} again: it has a new key.")
        files = file_keys.rotate_files(decrypt=options["decrypt_files"])
        if files.rewritten or settings.XSESSION_ENCRYPT_FILES or options["decrypt_files"]:
            done = "decrypted" if options["decrypt_files"] else "encrypted with the newest key"
            self.stdout.write(f"Files {done}: {files.rewritten:,}.")
        for problem in files.problems:
            self.stdout.write(problem)
        if files.problems:
            raise CommandError(
                f"Files that cannot be read, and were left as they are: {len(files.problems):,}."
            )
