"""Records what this version stores and promises: `python -m tests.released.write FOLDER`.

Its keys, token and password are made up for the record, and open nothing else. It needs PostgreSQL's
programs, for the part that `write_team` records.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.released.write_team import write_team
from tests.support.files import png
from tests.support.model import Say, ScriptedModel
from tests.support.stack import Stack
from tests.support.tool_server import CountingServer
from tests.support.waiting import wait_until

PASSWORD, PROVIDER_KEY, TOOL_TOKEN = "a made-up password", "sk-made-up", "made-up-tool-token"
RULE = "Never use Docker in this project."
NOTES = "Заметки о 東京\n".encode()
PARTS = ("", "messages/?versions=true", "summaries/", "constraints/", "tool-calls/", "shares/")
LISTS = ("profiles/", "tool-servers/", "projects/", "prompts/", "sessions/", "sessions/job-1/reports/")


def converse(api, model, **fields):
    """A conversation with something of every kind."""
    path = f"conversations/{(conversation := api.conversation(**fields))}/"
    files = [
        api.call("POST", path + "attachments/", files={"file": file})["id"]
        for file in (("notes.txt", NOTES), ("dot.png", png()))
    ]
    model.queue(Say("Looking.", reasoning="A tool knows.", calls=[("tick", {})]), "Understood.")
    api.ended(api.post(path + "turns/", content=f"{RULE} Where is İzmir?", attachments=files))
    for number in range(6):
        model.queue(f"Ticket T-{number} is open. " + "There is much to say about it. " * 40)
        api.say(conversation, f"What about ticket {number}?")
    summary = api.post(path + "compact/")["id"]
    wait_until(lambda: api.get(f"summaries/{summary}/")["status"] == "committed")
    messages = api.messages(conversation)
    api.patch(f"messages/{messages[4]['id']}/", pinned=True)
    api.ended(api.post(f"messages/{messages[-1]['id']}/regenerate/"))
    api.post(path + "shares/", member=None)
    return conversation


def fill(api, model, tools):
    api.profile(model, api_key=PROVIDER_KEY, context_window=8192, input_price="0.25")
    server = api.post("tool-servers/", name="T", url=tools.url, token=TOOL_TOKEN, approval="never")["id"]
    project = api.post("projects/", name="Atlas", system_prompt="Be exact.", rules=["Use metres."])["id"]
    api.post("prompts/", name="Review", text="Review this.", shared=True)
    common = {"tool_servers": [server], "session_id": "job-1", "project": project}
    live, old = (converse(api, model, title=title, **common) for title in ("Live", "Old"))
    api.post("sessions/job-1/reports/", summary="Begun.")
    restored = {f"conversations/{old}/{part}": api.get(f"conversations/{old}/{part}") for part in PARTS[1:]}
    archive = api.post(f"conversations/{old}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    routes = [*LISTS, "archives/", "search/?q=izmir", *(f"conversations/{live}/{part}" for part in PARTS)]
    answers = {route: api.get(route) for route in routes}
    return {"live": live, "old": old, "archive": archive, "answers": answers, "restored": restored}


def write(folder):
    with tempfile.TemporaryDirectory() as scratch, ScriptedModel() as model, CountingServer() as tools:
        tools.offer("tick")
        with closing(Stack(Path(scratch))) as stack:
            api = stack.start().client(tenant="acme", password=PASSWORD)
            record = fill(api, model, tools) | {"email": api.email, "token": api.token}
            (folder / "data").mkdir(parents=True)
            downloads = {
                "journal.ndjson": f"conversations/{record['live']}/journal/",
                "export.zip": "export/",
            }
            for name, route in downloads.items():
                (folder / name).write_bytes(api.request("GET", route).content)
            schema = api.request("GET", "schema/", headers={"Accept": "application/json"}).json()
        for name, value in {"record.json": record, "openapi.json": schema}.items():
            (folder / name).write_text(json.dumps(value, separators=(",", ":")) + "\n")
        with closing(sqlite3.connect(stack.data / "xsession.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "data/xsession.sqlite3")])
        shutil.copytree(stack.data / "archives", folder / "data/archives")
        for name in ("encryption.keys", "django-secret"):
            shutil.copy(stack.data / name, folder / "data")
    write_team(folder / "team")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
