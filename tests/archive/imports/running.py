"""Runs imports in process, with the test taking their steps."""

import io

from archive.imports.foreground import run_here
from archive.models import Import
from chat.models import Conversation, Message
from tests.archive.imports.exports import encoded


def finished(record):
    list(run_here(record))
    record.refresh_from_db()
    return record


def imported(person, data):
    """Imports bytes, or a list of conversations, and gives the account as the API does."""
    file = io.BytesIO(data if isinstance(data, bytes) else encoded(data))
    id = person.api.post("/api/v1/imports/", {"file": file}, format="multipart").json()["id"]
    with person.scope():
        list(run_here(Import.objects.get(pk=id)))
    return person.api.get(f"/api/v1/imports/{id}/").json()


def counts(account):
    return account["imported"], account["extended"], account["skipped"]


def omitted(account):
    return {kind["kind"]: [each["name"] for each in kind["first"]] for kind in account["omitted"]}


def only_chat(person):
    with person.scope():
        return Conversation.objects.get(owner=person.principal)


def path_of(person):
    """The messages on the path of the person's one conversation."""
    with person.scope():
        return list(Message.objects.filter(conversation=only_chat(person), on_path=True).order_by("seq"))


def said(person):
    return [message.content for message in path_of(person)]
