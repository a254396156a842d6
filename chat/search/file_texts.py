"""Reads parts of files from the index, in a fixed number of queries, and says whose files they are."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from chat.conversations.project_access import usable_projects
from chat.index.engines import engine
from chat.index.passages import PASSAGE
from chat.models import Attachment, Conversation, IndexedFile, ProjectFile
from profiles.tenants import prepared

ROWS = """
    SELECT at, part.start, part.text, part.place, part.columns
    FROM ({}) AS spans CROSS JOIN chat_filetext AS part
    WHERE part.file_id = entry AND part.start >= low AND part.start < high ORDER BY at, part.start
"""
SPANS = {
    "sqlite": """SELECT key AS at, json_extract(value, '$[0]') AS entry,
        json_extract(value, '$[1]') AS low, json_extract(value, '$[2]') AS high FROM json_each(%s)""",
    "postgresql": """SELECT ordinality - 1 AS at, (value->>0)::bigint AS entry,
        (value->>1)::int AS low, (value->>2)::int AS high
        FROM jsonb_array_elements(%s::jsonb) WITH ORDINALITY""",
}
LONGEST = 50 * PASSAGE
"""Characters that are read for one pointer, which may come from a journal that was edited."""


class FilePointer(NamedTuple):
    file: UUID
    """A project file's id, or an attachment's key."""
    conversation: UUID | None
    """None for a project's file."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Document:
    """A file that exists, with the id of its `IndexedFile`."""

    entry: int
    id: UUID
    name: str
    project: UUID | None = None
    conversation: UUID | None = None
    message: UUID | None = None
    seq: int | None = None
    on_path: bool = True


@dataclass(frozen=True, slots=True)
class Part:
    """A passage of a file, or several in a row."""

    document: Document
    start: int
    text: str
    place: str
    columns: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def pointer(self) -> FilePointer:
        return FilePointer(self.document.id, self.document.conversation, self.start, self.end)

    @property
    def page(self) -> int | None:
        """The number of its page, sheet or slide."""
        return int(self.place.partition(":")[0].split()[1]) if self.place else None


def entries_of_attachment() -> QuerySet[IndexedFile]:
    """A subquery for the entry of the outer query's attachment, unless that is on its way out."""
    same = {"blob_id": OuterRef("extracted"), "name": OuterRef("name")}
    return IndexedFile.objects.filter(source__conversation=OuterRef("conversation"), **same).exclude(
        version=""
    )


def is_among(attachments: QuerySet[Attachment]) -> Q:
    """A filter for the passages of these attachments."""
    same = attachments.filter(
        conversation=OuterRef("source__conversation"), extracted=OuterRef("blob_id"), name=OuterRef("name")
    )
    return Q(Exists(IndexedFile.objects.filter(Exists(same), pk=OuterRef("seq"))))


def of_projects(files: QuerySet[ProjectFile]) -> list[Document]:
    entry = IndexedFile.objects.filter(project_file=OuterRef("pk")).exclude(version="")
    found = files.annotate(entry=Subquery(entry.values("pk"))).values_list("entry", "pk", "name", "project")
    return [Document(*row) for row in found if row[0]]


def of_messages(files: QuerySet[Attachment]) -> list[Document]:
    """Those that were sent, and are in live conversations. Those on the path come last."""
    sent = files.filter(message__isnull=False, conversation__status=Conversation.Status.ACTIVE)
    found = sent.annotate(entry=Subquery(entries_of_attachment().order_by("pk").values("pk")[:1]))
    rows = found.values_list(
        "entry", "key", "name", "conversation", "message", "message__seq", "message__on_path"
    )
    documents = (
        Document(entry, key, name, conversation=chat, message=message, seq=seq, on_path=on_path)
        for entry, key, name, chat, message, seq, on_path in rows
        if entry
    )
    return sorted(documents, key=lambda document: document.on_path)


def by_entry(entries: Collection[int], *, in_project: bool) -> dict[int, Document]:
    """The files that these entries stand for. Of an attachment's copies, one on the path is chosen."""
    if not entries:
        return {}
    if in_project:
        found = [Document(*row) for row in _project_files(json.dumps(list(entries)))]
    else:
        indexed = IndexedFile.objects.filter(pk__in=entries)
        chats, texts = indexed.values("source__conversation"), indexed.values("blob_id")
        found = of_messages(Attachment.objects.filter(conversation__in=chats, extracted__in=texts))
    return {document.entry: document for document in found}


@prepared.select
def _project_files(entries: str) -> QuerySet[IndexedFile, Any]:
    """Takes a JSON array of ids. The join leaves out the files that are gone."""
    found = IndexedFile.objects.filter(
        pk__in=engine().listed(entries), project_file__status=ProjectFile.Status.READY
    )
    return found.exclude(version="").values_list("pk", "project_file", "name", "project_file__project")


def passages_within(spans: Sequence[tuple[Document, int, int]]) -> list[list[Part]]:
    """For each span of a file, the passages that begin in it, in order."""
    found: list[list[Part]] = [[] for _ in spans]
    if spans:
        with connection.cursor() as cursor:
            wanted = json.dumps([(document.entry, low, high) for document, low, high in spans])
            cursor.execute(ROWS.format(SPANS[connection.vendor]), [wanted])
            for at, *columns in cursor.fetchall():
                found[at].append(Part(spans[at][0], *columns))
    return found


def joined(parts: Sequence[Part]) -> Part:
    """Passages in a row as one. What lies between two had no word to index, and becomes spaces."""
    text = ""
    for part in parts:
        text = text.ljust(part.start - parts[0].start) + part.text
    return replace(parts[0], text=text)


def read(pointers: Iterable[FilePointer], *, owner_id: UUID, viewer_id: UUID) -> dict[FilePointer, Part]:
    """Leaves out what is gone, what is not in the owner's chats, and projects that the viewer may not use."""
    pointers = list(dict.fromkeys(pointers))
    documents = []
    if ids := {each.file for each in pointers if each.conversation is None}:
        named = of_projects(ProjectFile.objects.filter(pk__in=ids))
        projects = usable_projects(viewer_id).filter(pk__in={each.project for each in named})
        usable = set(projects.values_list("pk", flat=True))
        documents += [each for each in named if each.project in usable]
    if attached := [each for each in pointers if each.conversation]:
        chats, keys = {each.conversation for each in attached}, {each.file for each in attached}
        own = Attachment.objects.filter(conversation__in=chats, key__in=keys, conversation__owner=owner_id)
        documents += of_messages(own)
    known = {(document.id, document.conversation): document for document in documents}
    wanted = [each for each in pointers if each[:2] in known]
    # A later release may cut the file otherwise, so a pointer can begin inside a passage.
    spans = [(known[each[:2]], each.start - PASSAGE, min(each.end, each.start + LONGEST)) for each in wanted]
    found = {}
    for pointer, near in zip(wanted, passages_within(spans), strict=True):
        if parts := [part for part in near if part.end > pointer.start]:
            whole = joined(parts)
            start = max(pointer.start, whole.start)
            text = whole.text[start - whole.start : pointer.end - whole.start]
            found[pointer] = replace(whole, start=start, text=text)
    return found
