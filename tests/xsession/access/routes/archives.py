import io

from tests.support import moves
from tests.xsession.access.routes.conversations import READ, WRITE, conversation, stopped_conversation
from tests.xsession.access.table import Route, anyone, own, own_write, writers


def archive(team):
    return {"id": moves.archive(team.member, stopped_conversation(team)["id"])["id"]}


def journal(team, arguments):
    response = team.member.api.get(f"/api/v1/conversations/{conversation(team)['id']}/journal/")
    return {"file": io.BytesIO(response.getvalue())}


ROUTES = [
    Route("conversation-archive", "POST", own_write(202), conversation, scopes=WRITE),
    Route("conversation-journal", "GET", own(), conversation, scopes=READ),
    Route("conversation-recover", "POST", writers(), body=journal, scopes=WRITE, format="multipart"),
    Route("archive-list", "GET", anyone(), scopes=READ),
    Route("archive-detail", "GET", own(), archive, scopes=READ),
    Route("archive-detail", "DELETE", own_write(204), archive, scopes=WRITE),
    Route("archive-messages", "GET", own(), archive, scopes=READ),
    Route("archive-download", "GET", own(), archive, scopes=READ),
    Route("archive-restore", "POST", own_write(202), archive, scopes=WRITE),
]
