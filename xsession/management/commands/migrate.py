from typing import Any

from django.core.management import CommandError
from django.core.management.commands import migrate

from profiles.tenants.errors import Refusal
from xsession.backup.before_upgrade import mark_as_begun, prepare_upgrade
from xsession.migration_models import build_models_on_demand
from xsession.migration_steps import WholeSteps


class Command(migrate.Command):
    """Django's command, which every other command of xsession calls when the database is behind."""

    help = "Migrates the database, after copying a SQLite one. Safe to interrupt."

    def handle(self, *args: Any, **options: Any) -> None:
        self._begun = False
        # To fake a first migration, Django looks at the types of its operations.
        self._on_demand = not options["fake_initial"]
        try:
            with WholeSteps() as self._steps:
                super().handle(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.message) from None

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if first := action == "apply_start" and not self._begun:
            self._begun = True
            prepare_upgrade()
        if action == "apply_start" and self._on_demand:
            build_models_on_demand(migration)
        self._steps.on_progress(action, migration, fake)
        if first:
            mark_as_begun()
        super().migration_progress_callback(action, migration, fake)
