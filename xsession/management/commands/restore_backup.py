import getpass
import sys
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from profiles import keyring
from xsession.backup.restoring import restore_backup
from xsession.management.base import OperatorCommand, path
from xsession.server.startup import hold_data_folder


class Command(OperatorCommand):
    help = "Fills an empty data folder and database from a file that `xsession backup` wrote."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=path)
        parser.add_argument(
            "--key-file", type=path, help="for an encrypted backup, a copy of the server's encryption.keys"
        )

    def prepare(self) -> None:
        """It must not make a database."""

    def handle(self, *args: Any, **options: Any) -> None:
        with hold_data_folder():
            contents = restore_backup(options["file"], ask_for_ring=partial(_ring, options["key_file"]))
        self.stdout.write(
            f"Restored into {settings.XSESSION_DATA_DIR}. {contents} Start it with `xsession serve`."
        )
        if contents.key and not settings.XSESSION_ENCRYPT_FILES:
            self.stdout.write("Set XSESSION_ENCRYPT_FILES=true, so that new files are encrypted too.")
        if not (contents.has_keys or contents.key):
            self.stdout.write(f"The backup has no key file. Set {keyring.VARIABLE} as the server had it.")


def _ring(key_file: Path | None, needed: str) -> keyring.Ring:
    """Finds the key ring in the file that was named, in this installation, or by asking."""
    if key_file:
        try:
            return keyring.parse(key_file.read_text(encoding="utf-8-sig", errors="replace"), str(key_file))
        except OSError as error:
            raise CommandError(f"Cannot read the key file {key_file}: {error.strerror}.") from None
    if settings.XSESSION_ENCRYPTION_KEYS or (keyring.uses_file() and keyring.key_file().exists()):
        return keyring.load()
    lacking = f"This backup is encrypted with key {needed}, and does not hold the key ring."
    if not keyring.uses_file():
        raise CommandError(f"{lacking} Set {keyring.VARIABLE} as the server had it.")
    if not sys.stdin.isatty():
        raise CommandError(
            f"{lacking} Pass --key-file with the server's encryption.keys, or set {keyring.VARIABLE}."
        )
    try:
        typed = getpass.getpass(f"{lacking}\nPaste its keys on one line, newest first, with commas: ")
    except EOFError:
        typed = ""
    if not typed.strip():
        raise CommandError("No key was given, so nothing was restored. --key-file takes a key file.")
    return keyring.parse(typed, "what you pasted")
