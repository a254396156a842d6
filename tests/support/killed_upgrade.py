"""`killed_upgrade.py MIGRATION COMMAND...` is xsession, killed between running and recording that one."""

import os
import signal
import sys

from django.db.migrations.executor import MigrationExecutor

from xsession.cli import main

fatal, record = sys.argv.pop(1), MigrationExecutor.record_migration


def record_or_die(executor, migration):
    if str(migration).startswith(fatal):
        os.kill(os.getpid(), signal.SIGKILL)
    record(executor, migration)


MigrationExecutor.record_migration = record_or_die
main()
