"""Nothing relies on a database session, and a frozen process does not keep its locks."""

from contextlib import closing

import psycopg
import pytest
from django.db import DatabaseError, connections

from profiles.backup_lock import ADVISORY_LOCK
from tests.support.services import PgBouncer
from tests.support.stack import Stack
from tests.support.waiting import wait_until

pytestmark = pytest.mark.scaled_out

BEGIN_BACKUP = """
import builtins
from profiles.backup_lock import holding_off_moves
builtins.backup = holding_off_moves()
backup.__enter__()
"""
ALONE = """
from archive.tenancy.deletion import _alone
from chat.index.engines import engine
result = []
for lock in (_alone, engine().alone):
    with lock() as first, lock() as second:
        result.append([first, second])
"""
OUTSIDE_A_TRANSACTION = """
from django.db import connection
cursor = connection.cursor()
cursor.execute("SELECT current_setting('jit'), current_setting('TimeZone')")
result = [*cursor.fetchone(), len(list(Message.objects.iterator(1)))]
"""


@pytest.fixture(scope="module")
def pgbouncer(postgres):
    with closing(PgBouncer(postgres)) as started:
        yield started


@pytest.mark.slow
def test_the_whole_product_works_behind_pgbouncer(postgres, pgbouncer, model, tmp_path):
    name = postgres.new_database()
    with (
        psycopg.connect(postgres.url(name), autocommit=True) as direct,
        closing(Stack(tmp_path, database_url=pgbouncer.url(name))) as stack,
    ):
        direct.execute(f"ALTER DATABASE {name} SET timezone = 'Asia/Tokyo'")

        def ask(sql):
            return direct.execute(sql).fetchall()

        # The web process and the worker start together, and both find the database empty.
        api = stack.start().client()
        assert ask("SELECT app, name FROM django_migrations GROUP BY 1, 2 HAVING count(*) > 1") == []

        settings = "current_setting('idle_in_transaction_session_timeout') || ' ' || current_setting('jit')"
        direct.execute(f"ALTER TABLE chat_event ADD written_with text DEFAULT {settings}")
        api.profile(model)
        kept, deleted = api.conversation(title="Kept"), api.conversation(title="Deleted")
        for conversation in (kept, deleted):
            assert api.say(conversation, "Marmalade")["status"] == "completed"
        assert ask("SELECT DISTINCT written_with FROM chat_event") == [("1min off",)]
        assert len(api.all("search/", q="marmalade")) == 2
        assert stack.python(OUTSIDE_A_TRANSACTION) == ["off", "UTC", 4]
        assert stack.python(ALONE) == [[True, False]] * 2

        # The index is rewritten concurrently, while a transaction holds the lock for that.
        api.delete(f"conversations/{deleted}/")
        scrub = "from chat.search.upkeep import scrub; scrub(); result = not Removal.objects.exists()"
        wait_until(lambda: stack.python(scrub), "the index to be scrubbed")

        before = api.messages(kept)
        stack.python(BEGIN_BACKUP)
        archive = f"archives/{api.post(f'conversations/{kept}/archive/')['id']}/"
        assert "Archives: 0." in stack.command("backup", str(tmp_path / "whole.zip"))
        assert api.get(archive)["progress"] == 0
        stack.python("backup.__exit__(None, None, None)")
        assert ask(f"SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = {ADVISORY_LOCK}") == []
        wait_until(lambda: api.get(archive)["status"] == "stored", "the archive to be stored")
        api.post(f"{archive}restore/")
        wait_until(lambda: api.get(archive)["status"] == "restored", "the archive to be restored")

        assert api.messages(kept) == before
        stack.command("verify")
        assert "Traceback" not in stack.log(), stack.log()


def test_a_transaction_that_waits_for_a_frozen_process_is_ended(postgres, pgbouncer, django_db_blocker):
    name, frozen = postgres.new_database(), connections["default"].copy()
    frozen.settings_dict |= {"NAME": name, "PORT": pgbouncer.port}
    frozen.frozen_seconds = 0.5
    with django_db_blocker.unblock(), closing(frozen), psycopg.connect(postgres.url(name)) as other:
        frozen.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
        frozen.cursor().executemany("SELECT pg_advisory_xact_lock(%s)", [[1], [2]])

        other.execute("SET lock_timeout = '60s'; SELECT pg_advisory_xact_lock(2)")

        with pytest.raises(DatabaseError):
            frozen.commit()
