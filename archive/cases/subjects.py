"""Reads a subject as entries. A subject is a conversation, a project, a session, or a row outside those.

No cursor or transaction stays open between two entries, so each may be read on another thread.
"""

import base64
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any
from uuid import UUID

from django.apps import apps
from django.db.models import Q, QuerySet

from archive.cases.entries import FILES, KINDS, MODELS, Entry, Piece, add_text, entry_of
from archive.exports import whole
from archive.format import document
from archive.format.content import ATTACHMENT_PARTS, ATTACHMENTS, MESSAGES, MOVED
from archive.holds.stops import former_owners
from archive.models import Archive
from archive.moves import rows
from archive.moves.fetching import fetch
from archive.moves.verification import relied_on
from archive.retention.models import GatewayRecord, KeptCopy
from chat.files import blobs
from chat.models import Blob, Conversation, Message, ProjectFile, SessionReport
from profiles import storage
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal

Items = Iterator[Entry | Piece]
BATCH = 100
TRIES = 3
PARTS: dict[str, tuple[Any, str]] = {
    "project": (ProjectFile, "project"),
    "session": (SessionReport, "session"),
}
IN_CONVERSATIONS = [model._meta.label for model in (Conversation, *(section.model for section in MOVED))]


@dataclass(frozen=True)
class Subject:
    kind: str
    id: UUID


def is_owned_by(members: set[UUID], subject: Subject, owner_id: UUID | None) -> bool:
    """Whether one of a case's members owns it, or did until it was handed over. No members means everyone."""
    return not members or owner_id in members or bool(members & former_owners([subject.id]))


def in_batches(found: QuerySet[Any], after: UUID | None = None) -> Iterator[Any]:
    """Goes through rows in the order of their ids."""
    while batch := list((found.filter(pk__gt=after) if after else found).order_by("pk")[:BATCH]):
        yield from batch
        after = batch[-1].pk


def read(subject: Subject, *, originals: bool = False) -> Items:
    """Reads all that is there now, without kept copies. With `originals`, files' bytes follow as pieces.

    It raises a `Refusal` if a conversation was moved meanwhile: see `may_have_moved`.
    """
    for row in MODELS[subject.kind].objects.filter(pk=subject.id):
        yield from read_row(row, originals=originals)


def read_row(row: Any, *, originals: bool = False) -> Items:
    """The same as `read`, from the subject's own row."""
    if isinstance(row, Conversation):
        yield from _conversation(row, originals)
        return
    yield from _row(type(row), vars(row), originals)
    if part := PARTS.get(KINDS[type(row)]):
        model, pointer = part
        for id in list(model.objects.filter(**{pointer: row}).order_by("created_at").values_list("pk")):
            for values in model.objects.filter(pk=id[0]).values():
                yield from _row(model, values, originals)


def read_archive(archive: Archive, *, originals: bool = False) -> Items:
    """Reads an archived conversation from its file. Its messages come last."""
    conversation = archive.conversation
    yield _heading(conversation)
    with fetch(archive) as file:
        for section, values in document.read(file):
            if section is ATTACHMENT_PARTS and originals:
                yield Piece(values["attachment"], base64.b64decode(values["data"]))
            elif section is MESSAGES:
                before_authors = values["role"] == "user" and "author_id" not in values
                yield entry_of(
                    Message, values | {"author_id": conversation.owner_id} if before_authors else values
                )
            elif section in MOVED and section.model in KINDS:
                entry = entry_of(section.model, values)
                if section is ATTACHMENTS:
                    add_text(entry, values.get("text", ""))
                yield entry


def may_have_moved(refusal: Refusal) -> bool:
    """Whether archiving, restoring or deleting can cause this refusal, so that a second look may succeed."""
    return refusal.code in ("conversation_busy", "not_found", "archive_missing")


def copies_of(subject: Subject) -> QuerySet[KeptCopy]:
    """The kept copies whose `subject_of` is this one."""
    belongs = {
        "conversation": Q(conversation=subject.id, kind__in=IN_CONVERSATIONS),
        "project": Q(project_id=subject.id),
        "session": Q(session_id=subject.id, conversation=None),
    }
    return KeptCopy.objects.filter(belongs.get(subject.kind, Q(object_id=subject.id)))


def subject_of(copy: KeptCopy) -> Subject:
    if copy.conversation_id and copy.kind in IN_CONVERSATIONS:
        return Subject("conversation", copy.conversation_id)
    if copy.project_id:
        return Subject("project", copy.project_id)
    if copy.session_id:
        return Subject("session", copy.session_id)
    return Subject(KINDS[apps.get_model(copy.kind)], copy.object_id)


def read_copy(copy: KeptCopy, *, originals: bool = False) -> Items:
    values = copy.values | {"id": copy.id, "created_at": copy.written_at, "author_id": copy.author_id}
    values |= {"original_id": copy.original_id, "extracted_id": copy.extracted_id}
    for item in _row(apps.get_model(copy.kind), values, originals):
        if isinstance(item, Entry):
            item.kept = "deleted" if copy.deleted else "changed"
            item.kept_at, item.copy_of, item.message_id = copy.created_at, copy.object_id, None
            item.notes += [f"was in project {copy.left_project_id}"] * bool(copy.left_project_id)
            item.notes += [f"was in session {copy.session_id}"] * bool(
                copy.conversation_id and copy.session_id
            )
        yield item


@prepared.select
def _archive_of(conversation_id: UUID) -> QuerySet[Archive]:
    return relied_on().filter(conversation_id=conversation_id)


def _conversation(conversation: Conversation, originals: bool) -> Items:
    if conversation.status == Conversation.Status.DELETING:
        return
    for archive in _archive_of(conversation.id):
        archive.conversation = conversation
        yield from read_archive(archive, originals=originals)
        return
    with whole.unmoved(conversation.id) as conversation:
        yield _heading(conversation)
        for section in (section for section in MOVED if section.model in KINDS):
            wanted = rows.of(section, conversation.id)
            if section is MESSAGES:
                wanted = wanted.filter(seq__lte=conversation.last_seq)
            for batch in rows.plan(section, wanted):
                for values in batch.rows().order_by(section.order, "id").values():
                    yield from _row(section.model, values, originals)


def _heading(conversation: Conversation) -> Entry:
    entry = entry_of(Conversation, vars(conversation))
    entry.notes += [f"session {conversation.session_id}"] * bool(conversation.session_id)
    return entry


def _row(model: Any, values: Mapping[str, Any], originals: bool) -> Items:
    entry = entry_of(model, values)
    if entry.kind not in (*FILES, "gateway_call"):
        yield entry
        return
    if model is ProjectFile and values.get("status", "ready") != "ready":
        entry.problem = f"No text has been read from file {entry.id}, so only its name is searched."
    with ExitStack() as files, storage.reporting():
        extracted = _open(files, entry, values["extracted_id"])
        original = _open(files, entry, values["original_id"]) if originals else None
        text = extracted.read().decode() if extracted else ""
        if model is GatewayRecord:
            entry.name, entry.parts = "request.json", [("Request", text), *entry.parts]
        else:
            add_text(entry, text)
        yield entry
        while original and (data := original.read(storage.PIECE)):
            yield Piece(entry.id, data)


def _open(files: ExitStack, entry: Entry, blob_id: UUID | None) -> IO[bytes] | None:
    """A file that is lost costs only its own contents, and the entry says so."""
    if blob_id is None:
        return None
    try:
        for blob in Blob.objects.filter(pk=blob_id):
            return files.enter_context(blobs.open_blob(blob, ""))
    except Refusal as refusal:
        if refusal.code != blobs.LOST:
            raise
    entry.problem = f"The stored copy of file {entry.id} is missing or damaged."
    return None
