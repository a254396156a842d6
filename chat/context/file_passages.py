"""The passages of files that a turn is given: which files it may search, and the records that quote them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from chat import runtime
from chat.conversations.project_access import project_of
from chat.core.framing import without_tags
from chat.core.records import Record
from chat.core.request import Built
from chat.documents import indexing, retrieval
from chat.index.file_rows import attachments_id
from chat.models import Attachment, Conversation, IndexedFile, ProjectFile, Source
from chat.search import file_texts
from chat.search.file_texts import FilePointer, Part
from profiles.tenants import prepared

AWAITED_SECONDS = 15
"""How long a turn waits for files to be indexed that its asker has just given it."""
OTHER_SECONDS = 1
MOST_POINTED_AT, WEAKEST_POINTED_AT = 5, 0.3
"""Of the passages that the request already shows, how many get a number for citing, and from what score."""
FIRST_WORDS = 6


@dataclass(frozen=True)
class Files:
    """The files that a turn may search."""

    project_id: UUID | None = None
    attached: bool = False
    personal: bool = False
    """Also those attached in the owner's other chats."""
    waits: Sequence[tuple[UUID, float]] = ()
    """The sources that are being indexed, each with the seconds for which it is worth waiting."""
    lagging: bool = False
    """Some of them are not in the index yet."""

    def __bool__(self) -> bool:
        return bool(self.project_id or self.attached or self.personal)


def in_reach(conversation: Conversation, asker_id: UUID, *, personal: bool) -> Files:
    """Finds which files a turn may search, and queues any of them that the index lacks."""
    project = project_of(conversation)
    waits: list[tuple[UUID, float]] = []
    missing = False
    if conversation.has_files:
        if _unindexed_attachment(conversation.id):
            indexing.add_attachments(conversation.id)
        if _waiting(source_id := attachments_id(conversation.id)):
            waits.append((source_id, AWAITED_SECONDS))
    if project:
        if missing := bool(_unindexed_in_project(project.id)):
            indexing.add_project_files(project.id)
        if _waiting(project.id):
            own = indexing.waiting().filter(
                source=project.id, project_file__awaited=True, project_file__uploader=asker_id
            )
            waits.append((project.id, AWAITED_SECONDS if own.exists() else OTHER_SECONDS))
    elsewhere = personal and bool(_has_attachments(attachments_id(conversation.owner_id)))
    project_id = project.id if project else None
    return Files(project_id, conversation.has_files, elsewhere, waits, missing or bool(waits))


async def once_indexed(conversation: Conversation, asker_id: UUID, *, personal: bool) -> Files:
    """`in_reach`, after indexing what waits, for as long as that is worth."""
    files = await runtime.unlocked(in_reach, conversation, asker_id, personal=personal)
    for source_id, seconds in files.waits:
        await indexing.hurry(source_id, seconds=seconds)
    return (
        await runtime.unlocked(in_reach, conversation, asker_id, personal=personal) if files.waits else files
    )


def search(conversation: Conversation, files: Files, question: str, built: Built) -> list[list[Record]]:
    """The records from attachments, and those from the project, each best first."""
    found = []
    if files.attached or files.personal:
        reach = retrieval.reach_of_attachments(conversation, personal=files.personal)
        found.append(retrieval.passages_for(question, reach, in_project=False))
    if files.project_id:
        reach = retrieval.reach_of_project(files.project_id)
        found.append(retrieval.passages_for(question, reach, in_project=True))
    shown, seen, lists = _files_shown(built), set[str](), []
    for scored in found:
        records, pointed_at = [], 0
        for part, score in scored:
            # One text may be in several files, and would fill the room.
            if (text := part.text.strip()) in seen or not part.document.on_path:
                continue
            seen.add(text)
            if without_tags(text) not in shown:
                records.append(_quoting(conversation, part))
            elif pointed_at < MOST_POINTED_AT and score >= WEAKEST_POINTED_AT and not conversation.client:
                records.append(_pointing_at(conversation, part))
                pointed_at += 1
        lists.append(records)
    return lists


def again(
    conversation: Conversation, asker_id: UUID, pointers: Iterable[FilePointer], built: Built
) -> dict[FilePointer, Record]:
    """The records for an earlier step's pointers, without those that are no longer in reach."""
    if not (pointers := list(pointers)):
        return {}
    project, shown = project_of(conversation), _files_shown(built)
    found = file_texts.read(pointers, owner_id=conversation.owner_id, viewer_id=asker_id)
    return {
        pointer: (_pointing_at if without_tags(part.text.strip()) in shown else _quoting)(conversation, part)
        for pointer, part in found.items()
        if part.document.project in (None, project and project.id)
    }


def joined(records: Sequence[Record]) -> list[Record]:
    """Makes one record of passages that follow each other on a page. It takes the place of their best."""
    quoted = {
        (record.ref.file, record.ref.start): at
        for at, record in enumerate(records)
        if isinstance(record.ref, FilePointer) and record.quotes
    }
    kept = dict(enumerate(records))
    for place in sorted(quoted):
        at = quoted[place]
        while at in kept and isinstance(ref := kept[at].ref, FilePointer):
            after = quoted.get((ref.file, ref.end), -1)
            if not (after in kept and isinstance(next_ref := kept[after].ref, FilePointer)):
                break
            first, second = kept.pop(at), kept.pop(after)
            at = min(at, after)
            kept[at] = replace(first, text=first.text + second.text, ref=ref._replace(end=next_ref.end))
    return [kept[at] for at in sorted(kept)]


@prepared.select
def _waiting(source_id: UUID) -> QuerySet[IndexedFile, tuple[int]]:
    return indexing.waiting().filter(source=source_id).values_list("pk")[:1]


@prepared.select
def _unindexed_attachment(conversation_id: UUID) -> QuerySet[Attachment, tuple[UUID]]:
    return indexing.unindexed_attachments().filter(conversation=conversation_id).values_list("pk")[:1]


@prepared.select
def _unindexed_in_project(project_id: UUID) -> QuerySet[ProjectFile, tuple[UUID]]:
    """A file that has no entry in the index, or one that is on its way out to be made again."""
    entry = IndexedFile.objects.filter(project_file=OuterRef("pk")).exclude(version="")
    ready = ProjectFile.objects.filter(project=project_id, status=ProjectFile.Status.READY)
    return ready.filter(~Exists(entry)).values_list("pk")[:1]


@prepared.select
def _has_attachments(scope: UUID) -> QuerySet[Source, tuple[str]]:
    return Source.objects.filter(scope=scope).values_list("kind")[:1]


def _files_shown(built: Built) -> str:
    return "".join(message.content for message in built.request.messages if "<file name=" in message.content)


def _quoting(conversation: Conversation, part: Part) -> Record:
    document = part.document
    elsewhere = document.conversation not in (None, conversation.id)
    return Record(
        text=part.text,
        who=part.place or "Text",
        # It only puts a file's records in order, and must not pass for a shown message's.
        seq=part.start - 2**63,
        where=f'file "{document.name}"' + " of another chat" * elsewhere,
        ref=part.pointer,
        columns=part.columns,
        # A gateway's client has no sources to open.
        to_cite=not conversation.client,
    )


def _pointing_at(conversation: Conversation, part: Part) -> Record:
    """Gives a number to a passage that the request already shows, without paying for its text twice."""
    words = part.text.split()
    first = " ".join(words[: min(FIRST_WORDS, len(words) // 3)])[:60]
    text = f'(see the file itself, from "{first}")' if first else "(see the file itself)"
    return replace(_quoting(conversation, part), text=text, columns="", quotes=False)
