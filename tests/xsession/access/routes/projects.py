from tests.xsession.access.routes.conversations import READ, WRITE
from tests.xsession.access.routes.together import project, project_file, sent
from tests.xsession.access.table import Route, own, own_write


def shared(access, make=project, part=""):
    """Makes a project, or its file, that the teammate may use or edit."""

    def make_shared(team):
        made = make(team)
        share = team.member.create(
            f"projects/{made['id']}/shares/", member=team.teammate.principal.id, access=access
        )
        return made | ({part: share["id"]} if part else {})

    return make_shared


used, edited = shared("read"), shared("write")
used_file, edited_file = shared("read", project_file), shared("write", project_file)

ROUTES = [
    Route("project-shares", "GET", own(teammate=200), used, scopes=READ),
    Route("project-shares", "POST", own_write(201, teammate=403), edited, {"member": None}, scopes=WRITE),
    Route(
        "project-unshare", "DELETE", own_write(204, teammate=403), shared("write", part="share"), scopes=WRITE
    ),
    Route("project-detail", "GET", own(teammate=200), used),
    Route("project-detail", "PATCH", own_write(teammate=403), used, {"name": "Q"}),
    Route("project-detail", "PATCH", own_write(teammate=200), edited, {"name": "Q"}),
    Route("project-detail", "DELETE", own_write(204, teammate=403), edited),
    Route("project-files", "GET", own(teammate=200), used),
    sent("project-files", own_write(201, teammate=403), used, ""),
    Route("project-file", "GET", own(teammate=200), used_file, scopes=READ),
    Route("project-file", "DELETE", own_write(204, teammate=403), used_file),
    Route("project-file", "DELETE", own_write(204, teammate=204), edited_file),
    Route("project-file-original", "GET", own(teammate=200), used_file, scopes=READ),
]
