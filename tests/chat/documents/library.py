"""Files for tests of answers from documents, put into a running product through its API."""

from tests.chat.recall.chats import indexed
from tests.support.files import at, pdf

FACT = "The cellar door opens with 4471."
QUESTION = "How do I open the cellar door?"
FILLER = "Clause {}. " + "The tenant keeps the garden tidy and the gutters clear at all times. " * 5


def long_text(fact=FACT):
    """More than a window of 8,192 tokens holds, with the fact near its end."""
    return "\n\n".join([*map(FILLER.format, range(120)), fact, *map(FILLER.format, range(120, 125))])


def lease():
    """Three pages, of which the second has the fact."""
    return pdf(at(50, 700, "Lease of the flat."), at(50, 700, FACT), at(50, 700, "Signed by both."))


def project_with(api, files, **fields):
    project = api.post("projects/", name="Flat", **fields)["id"]
    for name, content in files.items():
        add(api, project, name, content)
    return project


def add(api, project, name, content):
    """Its id, once it is indexed."""
    id = api.call("POST", f"projects/{project}/files/", files={"file": (name, content)})["id"]
    indexed(api)
    return id


def attach(api, conversation, name, content):
    url = f"conversations/{conversation}/attachments/"
    return api.call("POST", url, files={"file": (name, content)})["id"]


def send(api, conversation, content, *attachments):
    turn = api.post(f"conversations/{conversation}/turns/", content=content, attachments=attachments)
    turn = api.ended(turn)
    assert turn["status"] == "completed", turn
    return turn
