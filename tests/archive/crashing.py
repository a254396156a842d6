"""The `xsession` command, which kills itself at the point named in its data folder's file `crash`."""

import os
import signal
import sys
from pathlib import Path

import django


def dying(function, point, when=lambda *arguments: True):
    wanted = Path(os.environ["XSESSION_DATA_DIR"], "crash")

    def call(*arguments):
        result = function(*arguments)
        if wanted.exists() and wanted.read_text() == point and when(*arguments):
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    return call


def main():
    sys.path[0] = str(Path(__file__).parents[2])
    os.environ["DJANGO_SETTINGS_MODULE"] = "xsession.settings"
    django.setup()
    from archive.erasure import others_chats
    from archive.format.content import MESSAGES
    from archive.moves import purging, rows, steps
    from archive.tenancy import deletion, tables
    from profiles import storage
    from xsession import cli

    def some_messages_are_left(job, progress):
        return 0 < rows.of(MESSAGES, job.conversation_id).count() < job.conversation.last_seq

    storage.save = dying(storage.save, "saved")
    steps.report_progress = dying(steps.report_progress, "removing", some_messages_are_left)
    # Inside the transaction, with earlier batches committed.
    rows.write = dying(
        rows.write, "inserting", lambda _, section, made: section is MESSAGES and made[0].seq > 1
    )
    purging.start = dying(purging.start, "purging")
    others_chats.index_afresh = dying(others_chats.index_afresh, "redacting")
    tables.delete_rows = dying(tables.delete_rows, "passages", lambda model, _: model.__name__ == "Passage")
    storage.delete = dying(storage.delete, "deleted")
    deletion.REST_SECONDS = 0
    cli.main()


if __name__ == "__main__":
    main()
