from tests.chat.context.talk import Talk
from tests.chat.core.histories import FORGETFUL
from tests.xsession.access.routes.conversations import READ, WRITE
from tests.xsession.access.table import Route, own, own_write

TEXT, RULE = {"text": FORGETFUL}, {"text": "No tabs."}


def talk(team):
    made = Talk.in_process(team.member)
    made.fill(2)
    return made


def conversation(team):
    return {"id": talk(team).id}


def message(team):
    return {"id": talk(team).messages()[0]["id"]}


def open_summary(team):
    return {"id": talk(team).post("compact/", external=True)["id"]}


def summary(team):
    return {"id": talk(team).write_summary()["id"]}


def constraint(team):
    return {"id": talk(team).post("constraints/", **RULE)["id"]}


ROUTES = [
    Route("conversation-context", "GET", own(), conversation, scopes=READ),
    Route("conversation-request", "GET", own(), conversation, scopes=READ),
    Route("conversation-summaries", "GET", own(), conversation, scopes=READ),
    Route("conversation-constraints", "GET", own(), conversation, scopes=READ),
    Route("conversation-constraints", "POST", own_write(201), conversation, RULE, scopes=WRITE),
    Route("conversation-compact", "POST", own_write(202), conversation, {}, scopes=WRITE),
    Route("conversation-fork", "POST", own_write(201), conversation, {}, scopes=f"{READ} {WRITE}"),
    Route(
        "conversation-messages",
        "POST",
        own_write(201),
        conversation,
        {"role": "user", "content": "Hi"},
        scopes=WRITE,
    ),
    Route("message-detail", "GET", own(), message, scopes=READ),
    Route("message-detail", "PATCH", own_write(), message, {"pinned": True}, scopes=WRITE),
    Route("message-edit", "POST", own_write(202), message, {"content": "Hi"}, scopes=WRITE),
    Route("message-regenerate", "POST", own_write(202), message, scopes=WRITE),
    Route("message-select", "POST", own_write(), message, scopes=WRITE),
    Route("summary-detail", "GET", own(), summary, scopes=READ),
    Route("summary-commit", "POST", own_write(), open_summary, TEXT, scopes=WRITE),
    Route("summary-correct", "POST", own_write(201), summary, TEXT, scopes=WRITE),
    Route("summary-rollback", "POST", own_write(), summary, scopes=WRITE),
    Route("constraint-detail", "GET", own(), constraint, scopes=READ),
    Route("constraint-detail", "PATCH", own_write(), constraint, RULE, scopes=WRITE),
    Route("constraint-detail", "DELETE", own_write(204), constraint, scopes=WRITE),
]
