from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from profiles import keyring
from xsession import datafolder
from xsession.backup.move_database import move_database
from xsession.management.base import OperatorCommand
from xsession.server.startup import hold_data_folder


class Command(OperatorCommand):
    help = (
        "Copies the SQLite database into an empty PostgreSQL one, and verifies every row. Stop `serve` first."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", type=str.strip, help="postgres://user:password@host/name")

    def prepare(self) -> None:
        self._folder_lock = hold_data_folder()
        super().prepare()

    def handle(self, *args: Any, **options: Any) -> None:
        counts = move_database(options["url"])
        self.stdout.write(
            f"Moved and verified {sum(counts.values()):,} rows in {len(counts)} tables. "
            "The SQLite file is unchanged, and no command will use it.\n"
            "Delete it once all is well, since what people delete from now on stays in it.\n\n"
            "Set DATABASE_URL to the new database, and start `xsession serve`.\n"
            "To scale out, also set REDIS_URL,\n"
            f"XSESSION_ENCRYPTION_KEYS to the keys in {keyring.key_file()}, and\n"
            f"XSESSION_SECRET_KEY to the text of {settings.XSESSION_DATA_DIR / datafolder.SECRET}.\n"
            "Archives and files stay where they are: every process must be able to reach them.\n"
            "If they are encrypted, every process needs those keys, and XSESSION_ENCRYPT_FILES."
        )
