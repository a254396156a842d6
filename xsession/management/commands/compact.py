from typing import Any

from django.core.management import CommandError
from django.db import connection

from archive.erasure.scrubbing import compact
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Rewrites the SQLite file without the traces of deleted text. Every writer waits meanwhile."

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("This is for SQLite. On PostgreSQL, run VACUUM FULL.")
        if not compact():
            raise CommandError("Another process is reading the database. Stop it, and run this again.")
        self.stdout.write("The database's file is rewritten, and its log is empty.")
