from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from profiles import keyring
from xsession.backup.restoring import restore_backup
from xsession.management.base import OperatorCommand, path
from xsession.server.startup import hold_data_folder


class Command(OperatorCommand):
    help = "Fills an empty data folder and database from a file that `xsession backup` wrote."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=path)

    def prepare(self) -> None:
        """It must not make a database."""

    def handle(self, *args: Any, **options: Any) -> None:
        with hold_data_folder():
            contents = restore_backup(options["file"])
        self.stdout.write(
            f"Restored into {settings.XSESSION_DATA_DIR}. {contents} Start it with `xsession serve`."
        )
        if not contents.has_keys:
            self.stdout.write(f"The backup has no key file. Set {keyring.VARIABLE} as the server had it.")
