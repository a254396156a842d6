"""0.1.0 let any member use any session. The upgrade shares each with those who did."""

import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

from tests.support.stack import ROOT, Stack

DATA = ROOT / "tests/released/0.1.0/data"


def copy(database, table, where="1", **changes):
    """Inserts a copy of one of the table's rows, with a new id, which is returned."""
    row = dict(database.execute(f"SELECT * FROM {table} WHERE {where}").fetchone())
    row |= {"id": uuid.uuid4().hex, **changes}
    names = ", ".join(f'"{name}"' for name in row)
    database.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
    return row["id"]


@pytest.mark.one_process
def test_a_stored_session_is_shared_with_those_who_used_it_and_no_one_else(tmp_path):
    with closing(Stack(tmp_path)) as stack:
        shutil.copytree(DATA, stack.data)
        with closing(sqlite3.connect(stack.data / "xsession.sqlite3")) as database, database:
            database.row_factory = sqlite3.Row
            session = database.execute("SELECT * FROM chat_logicalsession").fetchone()
            attached, reported, changed, _ = (
                copy(database, "tenants_principal", user_id=None, service_name=name)
                for name in ("attached", "reported", "changed", "stranger")
            )
            copy(database, "chat_conversation", owner_id=attached, session_id=session["key"])
            database.execute(
                "INSERT INTO chat_sessionreport"
                " (id, created_at, client, summary, status, author_id, session_id, tenant_id)"
                " VALUES (?, ?, '', 'Done', 'active', ?, ?, ?)",
                [uuid.uuid4().hex, session["created_at"], reported, session["id"], session["tenant_id"]],
            )
            target = str(uuid.UUID(session["id"]))
            copy(
                database,
                "audit_entry",
                seq=10_000,
                action="session.changed",
                actor_id=changed,
                object_id=target,
            )

        stack.command("migrate")

        shares = "Share.objects.exclude(session=None).values_list('principal__service_name', 'access')"
        assert stack.python(f"result = sorted({shares})") == [
            [name, "write"] for name in ("attached", "changed", "reported")
        ]
        attached = "Conversation.objects.exclude(session_id='').values_list('known_session_ids', flat=True)"
        assert {tuple(ids) for ids in stack.python(f"result = list({attached})")} == {(session["key"],)}
        assert (
            stack.python("result = Share.objects.exclude(session=None).filter(conversations=True).count()")
            == 0
        )
        rows = "Conversation.objects.exclude(session_id='').values_list('logical_session', flat=True)"
        assert stack.python(f"result = [str(id) for id in set({rows})]") == [target]
