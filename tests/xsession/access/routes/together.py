from django.core.files.uploadedfile import SimpleUploadedFile

from tests.xsession.access.routes.conversations import READ, WRITE, conversation, stopped_conversation
from tests.xsession.access.routes.tools import BOTH, session
from tests.xsession.access.table import Route, admins, anyone, own, own_write, writers


def file(team, arguments):
    return {"file": SimpleUploadedFile("notes.txt", b"[]")}


def uploaded(team, path):
    return team.member.api.post(f"/api/v1/{path}", file(team, {}), format="multipart").json()["id"]


def attachment(team):
    made = conversation(team)
    return made | {"key": uploaded(team, f"conversations/{made['id']}/attachments/")}


def share(team):
    made = stopped_conversation(team)
    return made | {
        "share": team.member.create(f"conversations/{made['id']}/shares/", member=team.teammate.principal.id)[
            "id"
        ]
    }


def shared(team):
    return {"id": share(team)["id"]}


def message(team):
    return {"id": team.member.api.get(f"/api/v1/conversations/{shared(team)['id']}/").json()["head"]}


def project(team):
    return {"id": team.member.create("projects/", name="P")["id"]}


def project_file(team):
    made = project(team)
    return made | {"file": uploaded(team, f"projects/{made['id']}/files/")}


def prompt(team):
    return {"id": team.member.create("prompts/", name="P", text="Review")["id"]}


def sent(name, expected, make=lambda team: {}, scopes=WRITE):
    return Route(name, "POST", expected, make, file, scopes=scopes, format="multipart")


ROUTES = [
    sent("conversation-attachments", own_write(201), conversation, BOTH),
    Route("conversation-attachment", "GET", own(), attachment, scopes=READ),
    Route("conversation-attachment", "DELETE", own_write(204), attachment, scopes=BOTH),
    Route("conversation-shares", "GET", own(), shared, scopes=READ),
    Route("conversation-shares", "POST", own_write(201), shared, {"member": None}, scopes=WRITE),
    Route("conversation-unshare", "DELETE", own_write(204), share, scopes=WRITE),
    # All that a share opens.
    Route("conversation-detail", "GET", own(teammate=200), shared),
    Route("conversation-messages", "GET", own(teammate=200), shared),
    Route("conversation-tool-calls", "GET", own(teammate=200), shared),
    Route("conversation-fork", "POST", own_write(201, teammate=201), shared),
    Route("conversation-export", "GET", own(teammate=200), shared, scopes=READ),
    Route("conversation-export", "GET", own(), shared, query="format=json"),
    Route("message-answers", "GET", own(), message, scopes=READ),
    Route(
        "conversation-bulk",
        "POST",
        writers(200),
        body=lambda team, _: {"action": "move", "ids": [team.member.tenant_id]},
        scopes=WRITE,
    ),
    Route("project-list", "GET", anyone(), scopes=READ),
    Route("project-list", "POST", writers(), body={"name": "P"}, scopes=WRITE),
    Route("project-detail", "GET", own(), project, scopes=READ),
    Route("project-detail", "PATCH", own_write(), project, {"name": "Q"}, scopes=WRITE),
    Route("project-detail", "DELETE", own_write(204), project, scopes=WRITE),
    Route("project-files", "GET", own(), project, scopes=READ),
    sent("project-files", own_write(201), project),
    Route("project-file", "DELETE", own_write(204), project_file, scopes=WRITE),
    Route("prompt-list", "GET", anyone(), scopes=READ),
    Route("prompt-list", "POST", writers(), body={"name": "P", "text": "Review"}, scopes=WRITE),
    Route("prompt-detail", "GET", own(), prompt, scopes=READ),
    Route("prompt-detail", "PATCH", own_write(), prompt, {"name": "Q"}, scopes=WRITE),
    Route("prompt-detail", "DELETE", own_write(204), prompt, scopes=WRITE),
    Route("session-reports", "GET", own(), session, scopes=READ),
    Route("session-reports", "POST", own_write(201), session, {"summary": "Done"}, scopes=WRITE),
    Route("import-list", "GET", anyone(), scopes=READ),
    sent("import-list", writers(202)),
    Route("import-detail", "GET", own(), lambda team: {"id": uploaded(team, "imports/")}, scopes=READ),
    Route("import-omissions", "GET", own(), lambda team: {"id": uploaded(team, "imports/")}, scopes=READ),
    Route("export", "GET", anyone(), scopes=READ),
    Route("export", "GET", admins(), scopes=f"{READ} tenant:write", query="of=tenant&reason=Moving"),
]
