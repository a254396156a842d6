"""Where files lie in the index, and how they leave it.

A project is its own scope and source. A conversation's attachments are one source, in a scope for all of its
owner's. So a large file never crowds messages out of a ranking.
"""

from uuid import UUID, uuid5

from django.db import transaction

from chat.index import rows
from chat.models import Conversation, FileText, IndexedFile, Passage, Removal, Source


def attachments_id(owner_or_conversation_id: UUID) -> UUID:
    """The scope of a person's attachments, or the source of a conversation's."""
    return uuid5(owner_or_conversation_id, "attachments")


def source_of_attachments(conversation: Conversation) -> Source:
    """An unsaved source, whose row `rows.insert` makes."""
    return Source(
        id=attachments_id(conversation.id),
        tenant_id=conversation.tenant_id,
        scope=attachments_id(conversation.owner_id),
        conversation_id=conversation.id,
        kind=Source.Kind.ATTACHMENTS,
    )


def source_of_project(tenant_id: UUID, project_id: UUID) -> Source:
    return Source(id=project_id, tenant_id=tenant_id, scope=project_id, kind=Source.Kind.PROJECT)


@transaction.atomic(savepoint=False)
def remove_some(file: IndexedFile, size: int = rows.BATCH) -> int:
    """Takes some of a file out of the index, and with the last of it its own row. Returns how many rows."""
    entry = IndexedFile.objects.filter(pk=file.pk)
    # This stops its indexing, and locks it against another process that is removing it.
    if not entry.update(version="", due_at=None):
        return 0
    passages = Passage.objects.filter(source=file.source_id, seq=file.pk).order_by("start")
    removed = rows.delete(file.source_id, passages[:size])
    texts = FileText.objects.filter(file=file).order_by("start")
    removed = max(removed, FileText.objects.filter(pk__in=texts.values("pk")[:size]).delete()[0])
    if removed:
        Removal.objects.create()
    return removed if removed == size else removed + entry.delete()[0]


def remove_some_of(source_id: UUID, size: int) -> int:
    """Takes some of a source's files out of the index. Returns 0 once it has none."""
    file = IndexedFile.objects.filter(source=source_id).first()
    return remove_some(file, size) or 1 if file else 0
