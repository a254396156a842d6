from tests.xsession.access.routes.conversations import READ, conversation
from tests.xsession.access.routes.together import attachment, project_file, sent
from tests.xsession.access.routes.tools import BOTH
from tests.xsession.access.table import Route, own, own_write, writers

ROUTES = [
    Route(
        "conversation-check-attachments", "POST", own_write(), conversation, {"attachments": []}, scopes=BOTH
    ),
    sent("conversation-read-file", writers(200)),
    Route("conversation-attachment-text", "GET", own(), attachment, scopes=READ),
    Route("project-file-text", "GET", own(), project_file, scopes=READ),
]
