from tests.xsession.access.routes.conversations import READ, conversation
from tests.xsession.access.routes.together import attachment, project_file
from tests.xsession.access.routes.tools import BOTH
from tests.xsession.access.table import Route, own, own_write

ROUTES = [
    Route(
        "conversation-check-attachments", "POST", own_write(), conversation, {"attachments": []}, scopes=BOTH
    ),
    Route("conversation-attachment-text", "GET", own(), attachment, scopes=READ),
    Route("project-file-text", "GET", own(), project_file, scopes=READ),
]
