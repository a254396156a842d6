"""Commits each migration together with the row that records it, so that a kill cannot part the two.

Django commits a migration that adds an index or a foreign key first, and records it afterwards. A process
that died in between would fail with "table already exists" at every later start.
"""

from contextlib import ExitStack
from typing import Any

from django.db import connection, transaction


class WholeSteps(ExitStack):
    """Migrate inside it, with `on_progress` as the executor's callback."""

    def on_progress(self, action: str, migration: Any = None, fake: bool | None = False) -> None:
        if action == "apply_start" and migration.atomic:
            # SQLite's schema editor needs these checks off, and cannot turn them off in a transaction.
            self.enter_context(connection.constraint_checks_disabled())
            self.enter_context(transaction.atomic())
        elif action == "apply_success":
            self.close()
