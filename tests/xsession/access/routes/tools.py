"""No route here reaches a server: the tools are on record, and the guard refuses the stored address."""

from chat.models import Conversation, ToolLink, ToolRun, ToolServer
from chat.tools import runs
from tests.support.waiting import free_port
from tests.xsession.access.routes.conversations import READ, WRITE, conversation, turn
from tests.xsession.access.table import Route, anyone, own, own_write, page, writers

BOTH = f"{READ} {WRITE}"
USE, EDIT = "profiles:read", "profiles:write"
NEW = {"name": "Files", "url": "https://tools.test/mcp"}


def server(team):
    made = team.member.create("tool-servers/", **NEW)
    with team.member.scope():
        ToolServer.objects.update(url=f"http://127.0.0.1:{free_port()}/mcp")
    return {"id": made["id"]}


def tooled(team):
    id = server(team)["id"]
    tools = [{"name": "tick", "inputSchema": {"type": "object"}}]
    with team.member.scope():
        ToolLink.objects.create(
            tenant_id=team.member.tenant_id, server_id=id, principal=team.member.principal, tools=tools
        )
    return {"id": team.member.create("conversations/", tool_servers=[id])["id"]}


def on_its_server(**fields):
    def body(team, arguments):
        with team.member.scope():
            return {"server": ToolServer.objects.get().id, **fields}

    return body


def waiting_turn(team):
    made = turn(team)
    with team.member.scope():
        waiting = ToolRun.Status.AWAITING_APPROVAL
        run = runs.new_run(Conversation.objects.get(), turn_id=made["id"], name="tick", arguments="{}")
        run.status, run.result = (
            waiting,
            {"content": [{"type": "image", "mimeType": "image/png", "data": "AA=="}]},
        )
        run.save()
    return made


def call(team):
    waiting_turn(team)
    with team.member.scope():
        return {"id": ToolRun.objects.get().id}


def session(team):
    return {"id": team.member.create("sessions/")["id"]}


def session_share(team):
    made = session(team)
    share = team.member.create(f"sessions/{made['id']}/shares/", member=team.teammate.principal.id)
    return made | {"share": share["id"]}


def shared_session(team):
    return {"id": session_share(team)["id"]}


ROUTES = [
    Route("tool-server-list", "GET", anyone(), scopes=USE),
    Route("tool-server-list", "POST", writers(), body=NEW, scopes=EDIT),
    Route("tool-server-detail", "GET", own(), server, scopes=USE),
    Route("tool-server-detail", "PATCH", own_write(), server, {"name": "Mine"}, scopes=EDIT),
    Route("tool-server-detail", "DELETE", own_write(204), server, scopes=EDIT),
    Route("tool-server-tools", "GET", own(), server, scopes=USE),
    Route("tool-server-session", "GET", own(400), server),
    Route("tool-server-connect", "POST", own_write(400), server),
    Route("tool-server-disconnect", "POST", own_write(), server, scopes=EDIT),
    Route("tool-server-callback", "POST", writers(400), body={"state": "unknown"}),
    Route("tool-server-return", "GET", page(400, auditor=403), cookie_only=True),
    Route("conversation-tools", "GET", own(), tooled, scopes=READ),
    Route(
        "conversation-tools",
        "POST",
        own_write(),
        tooled,
        on_its_server(enabled={"tick": False}),
        scopes=BOTH,
    ),
    Route("conversation-tool-calls", "GET", own(), conversation, scopes=READ),
    Route("conversation-tool-calls", "POST", own_write(202), tooled, on_its_server(name="tick"), scopes=BOTH),
    Route("conversation-read-resource", "POST", own_write(400), tooled, on_its_server(uri="ui://page")),
    Route("tool-call-detail", "GET", own(), call, scopes=READ),
    Route("tool-call-result", "GET", own(), call, scopes=READ),
    Route("tool-call-image", "GET", own(), lambda team: call(team) | {"index": 0}, scopes=READ),
    Route("tool-call-approve", "POST", own_write(), call, scopes=BOTH),
    Route("tool-call-deny", "POST", own_write(), call, scopes=BOTH),
    Route("turn-approve", "POST", own_write(), waiting_turn, scopes=WRITE),
    Route("turn-deny", "POST", own_write(), waiting_turn, scopes=WRITE),
    Route("session-list", "GET", anyone(), scopes=READ),
    Route("session-list", "POST", writers(), scopes=WRITE),
    Route("session-detail", "GET", own(), session, scopes=READ),
    Route("session-detail", "GET", own(teammate=200), shared_session),
    Route("session-detail", "PATCH", own_write(), session, {"label": "Ours"}, scopes=WRITE),
    Route("session-detail", "PATCH", own_write(teammate=403), shared_session, {"label": "Ours"}),
    Route("session-detail", "DELETE", own_write(204, teammate=403), shared_session, scopes=BOTH),
    Route("session-conversations", "GET", own(), session, scopes=READ),
    Route("session-remote", "GET", own(), session, scopes=READ),
    Route("session-shares", "GET", own(teammate=403), shared_session, scopes=READ),
    Route(
        "session-shares", "POST", own_write(201, teammate=403), shared_session, {"member": None}, scopes=BOTH
    ),
    Route("session-unshare", "DELETE", own_write(204, teammate=403), session_share, scopes=BOTH),
]
