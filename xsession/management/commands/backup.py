from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.utils import timezone

from profiles import keyring
from xsession.backup.making import make_backup
from xsession.management.base import OperatorCommand, path


class Command(OperatorCommand):
    help = (
        "Copies the database, the key file, archives and files into one ZIP file, even while serving. "
        "With XSESSION_ENCRYPT_FILES, that is encrypted and leaves the key file out."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "target",
            nargs="?",
            default=".",
            type=path,
            help="a new .zip file, or a folder; by default, this one",
        )
        parser.add_argument(
            "--plain",
            action="store_true",
            help="write a plain ZIP file with the key file, though files are encrypted",
        )

    def prepare(self) -> None:
        """It does not migrate: a backup is what one takes before an upgrade."""

    def handle(self, *args: Any, **options: Any) -> None:
        target: Path = options["target"]
        if target.is_dir() or not (target.suffix or target.exists()):
            try:
                target.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise CommandError(f"Cannot make the folder {target}: {error.strerror}.") from None
            suffix = ".zip.enc" if settings.XSESSION_ENCRYPT_FILES and not options["plain"] else ".zip"
            target /= f"xsession-{timezone.now():%Y%m%d-%H%M%S}{suffix}"
        contents = make_backup(target, plain=options["plain"])
        self.stdout.write(f"Wrote {target}: {target.stat().st_size:,} bytes. {contents}")
        if contents.key:
            ring = keyring.key_file() if keyring.uses_file() else keyring.VARIABLE
            self.stdout.write(
                f"It is encrypted with key {contents.key}, and does not hold the key ring. "
                f"Keep a copy of {ring} elsewhere: nothing can be restored without it."
            )
        elif contents.has_keys:
            self.stdout.write("It holds the key file, so keep it as secret as the provider keys themselves.")
        elif not keyring.uses_file():
            lost = "Provider keys and files" if contents.has_encrypted_files else "Provider keys"
            self.stdout.write(f"It does not hold {keyring.VARIABLE}. {lost} are lost without that.")
        if contents.problems:
            raise CommandError("\n".join(contents.problems))
