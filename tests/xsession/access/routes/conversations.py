from tests.xsession.access.table import Route, anyone, own, own_write, writers

READ, WRITE = "conversations:read", "conversations:write"


def conversation(team):
    return {"id": team.member.create("conversations/", profile=team.member.profile()["id"])["id"]}


def turn(team):
    return {"id": team.member.create(f"conversations/{conversation(team)['id']}/turns/", content="Hi")["id"]}


def stopped_conversation(team):
    """It holds one message."""
    return {"id": team.member.create(f"turns/{turn(team)['id']}/stop/")["conversation"]}


ROUTES = [
    Route("conversation-list", "GET", anyone(), scopes=READ),
    Route("conversation-list", "POST", writers(), scopes=WRITE),
    Route("conversation-detail", "GET", own(), conversation, scopes=READ),
    Route("conversation-detail", "PATCH", own_write(), conversation, {"title": "Mine"}, scopes=WRITE),
    Route("conversation-detail", "DELETE", own_write(204), conversation, scopes=WRITE),
    Route("conversation-messages", "GET", own(), conversation, scopes=READ),
    Route("conversation-turns", "POST", own_write(202), conversation, {"content": "Hi"}, scopes=WRITE),
    Route("conversation-continue", "POST", own_write(202), stopped_conversation, scopes=WRITE),
    Route("turn-detail", "GET", own(), turn, scopes=READ),
    Route("turn-stop", "POST", own_write(), turn, scopes=WRITE),
]

SOCKETS = {"conversation-socket": own(101), "session-socket": own(101), "inbox-socket": anyone(101)}
"""Tried on a running server, in test_socket.py."""
