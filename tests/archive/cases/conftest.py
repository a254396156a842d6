import pytest
from django.core.files.uploadedfile import SimpleUploadedFile


@pytest.fixture(autouse=True)
def own_storage(files, settings):
    settings.XSESSION_REQUESTS_PER_MINUTE = 0


def upload(person, path, name, data):
    file = {"file": SimpleUploadedFile(name, data)}
    response = person.api.post(f"/api/v1/{path}", file, format="multipart")
    assert response.status_code in {201, 202}, response.content
    return response.json()["id"]


def say(person, chat, text, **fields):
    return person.create(f"conversations/{chat}/messages/", **{"role": "user", "content": text, **fields})


def send(person, chat, text, file):
    """Sends a message with a file, and stops its turn."""
    turn = person.create(f"conversations/{chat}/turns/", content=text, attachments=[file])
    person.create(f"turns/{turn['id']}/stop/")
