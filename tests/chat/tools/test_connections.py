"""A turn and an app reach a server at the same moment, as they do after a restart."""

import asyncio
import uuid

import pytest

from chat.models import ToolServer
from chat.tools import credentials, remote
from profiles.guard import Policy, guarded_session


@pytest.fixture
async def reach(server, monkeypatch):
    """Makes callers for one person and conversation. Only the database's part is left out."""

    async def nothing(*arguments, **seen):
        return ""

    server.offer("change", "changed")
    row, ids = ToolServer(url=server.url), (uuid.uuid4(), uuid.uuid4())
    monkeypatch.setattr(credentials, "token_for", nothing)
    monkeypatch.setattr(remote.Remote, "_note", nothing)
    monkeypatch.setattr(remote, "require_allowed", lambda server: None)
    async with guarded_session(Policy.parse(server.origin)) as session:
        monkeypatch.setattr(remote.calls, "session", lambda: session)
        yield lambda: remote.Remote(row, *ids)


async def test_callers_that_come_together_share_a_connection_which_stays_open_for_a_call(reach, server):
    turn, app = reach(), reach()

    with turn.staying_connected():
        await asyncio.gather(turn.ready(), app.ready())
        assert turn._connection is app._connection
        app._connection.retire()
        await asyncio.sleep(0.1)
        result = await turn.call("change", {})

    assert (result["content"][0]["text"], server.count("change")) == ("changed", 1)
