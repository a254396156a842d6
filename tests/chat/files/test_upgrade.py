"""The files and the running import of release 0.1.0 survive an upgrade that is killed half way."""

import json
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing

import pytest

from tests.archive.imports.exports import encoded, long_chat
from tests.archive.imports.test_imports import ended
from tests.released.write import NOTES
from tests.support.client import Client
from tests.support.stack import ROOT, Stack

RELEASE = ROOT / "tests/released/0.1.0"
PROJECT_TEXT = "Miete: 900 €"
KILLED_WHILE_WRITING = """
import os, django
from django.core.files.base import ContentFile
from django.core.management import call_command
django.setup()
from profiles.folder import FolderStorage
save, saved = FolderStorage._save, []
def save_half_of_the_second(self, name, content):
    if saved:
        save(self, name, ContentFile(content.read(3)))
        os.kill(os.getpid(), 9)
    saved.append(save(self, name, content))
    return name
FolderStorage._save = save_half_of_the_second
call_command("migrate", verbosity=0, skip_checks=True)
"""


def add_running_import(database, data):
    """Three conversations, of which the first has been counted."""
    tenant, owner = database.execute("SELECT tenant_id, owner_id FROM chat_conversation").fetchone()
    id, then = uuid.uuid4(), "2026-01-01 00:00:00"
    name = f"{uuid.UUID(tenant)}/{id}.import"
    (data / "archives" / name).write_bytes(encoded([long_chat(f"Chat {n}", 1, size=3) for n in range(3)]))
    row = {
        "id": id.hex,
        "tenant_id": tenant,
        "owner_id": owner,
        "file": name,
        "name": "export",
        "status": "running",
    }
    row |= {"created_at": then, "due_at": then, "lease": id.hex, "attempts": 1, "for_tenant": 0}
    row |= {"progress": 0.3, "imported": 1, "skipped": 0, "problems": "[]"}
    database.execute(f"INSERT INTO archive_import ({','.join(row)}) VALUES (:{',:'.join(row)})", row)
    return {"id": id}


def add_project_file(database):
    database.execute(
        "INSERT INTO chat_projectfile (id, created_at, tenant_id, project_id, name, characters, text) "
        "SELECT id, created_at, tenant_id, id, 'rent.txt', ?, ? FROM chat_project",
        [len(PROJECT_TEXT), PROJECT_TEXT],
    )


@pytest.mark.one_process
@pytest.mark.slow
def test_an_upgrade_that_is_killed_goes_on_and_loses_nothing(tmp_path):
    record = json.loads((RELEASE / "record.json").read_text())
    with closing(Stack(tmp_path)) as stack:
        shutil.copytree(RELEASE / "data", stack.data)
        with closing(sqlite3.connect(stack.data / "xsession.sqlite3")) as database, database:
            running = add_running_import(database, stack.data)
            keys = database.execute("SELECT key FROM chat_attachment ORDER BY name DESC").fetchall()
            add_project_file(database)
        environment = stack.env | {"DJANGO_SETTINGS_MODULE": "xsession.settings"}
        killed = subprocess.run(
            [sys.executable, "-c", KILLED_WHILE_WRITING], env=environment, cwd=ROOT, check=False
        )
        assert killed.returncode == -9

        api = Client(stack.start().url, record["token"])

        conversation = f"conversations/{record['live']}/"
        served = [
            api.request("GET", f"{conversation}attachments/{uuid.UUID(key)}/").content for (key,) in keys
        ]
        assert (served[0], served[1][:4], len(served[1])) == (NOTES, b"\x89PNG", 75)
        text = (
            "from chat.files import blobs; result = blobs.read_text(ProjectFile.objects.get().extracted, '')"
        )
        assert stack.python(text) == PROJECT_TEXT
        assert ended(api, running)["imported"] == 3
        assert {"Chat 0", "Chat 1", "Chat 2"} & {c["title"] for c in api.all("conversations/")} == {
            "Chat 1",
            "Chat 2",
        }
        assert stack.command("verify").endswith("Sound files: 4.\nNo problem found.")
