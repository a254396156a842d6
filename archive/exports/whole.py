"""Writes an export to a temporary file before any of it is sent, so that it is whole or is an error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO
from uuid import UUID

from archive.models import Archive
from chat.models import Conversation
from profiles import storage
from profiles.tenants.errors import Refusal

ROWS_ARE_THERE = (Conversation.Status.ACTIVE, Conversation.Status.ARCHIVING)


def write(conversation_id: UUID, render: Callable[[Conversation], Iterable[bytes]]) -> IO[bytes]:
    """Renders a conversation from its rows, with no lock. The caller closes the file."""
    with ExitStack() as unless_whole:
        with unmoved(conversation_id) as conversation, storage.reporting():
            file = unless_whole.enter_context(storage.scratch())
            file.writelines(render(conversation))
            file.seek(0)
        unless_whole.pop_all()
    return file


@contextmanager
def unmoved(conversation_id: UUID) -> Iterator[Conversation]:
    """Gives a live conversation, and raises at the end if any of its rows may have left meanwhile."""
    conversation, moves = _with_all_rows(conversation_id)

    def check() -> None:
        if _with_all_rows(conversation_id)[1] != moves:
            raise _moved()

    try:
        yield conversation
    except Exception:
        check()  # A move is the likely cause of the error.
        raise
    check()


def _with_all_rows(conversation_id: UUID) -> tuple[Conversation, int]:
    """Returns the conversation and how often its rows have been removed. Raises if any may be gone now."""
    conversation = Conversation.objects.filter(pk=conversation_id).first()
    if conversation is None or conversation.status == Conversation.Status.DELETING:
        raise Refusal("not_found", "The conversation was deleted during its export.", status=404)
    # Archiving removes no row before it has recorded its file's checksum.
    written = Archive.objects.filter(conversation=conversation).exclude(sha256="")
    statuses = list(written.values_list("status", flat=True))
    if conversation.status not in ROWS_ARE_THERE or set(statuses) & set(Archive.CURRENT):
        raise _moved()
    return conversation, len(statuses)


def _moved() -> Refusal:
    message = "The conversation was archived or restored during its export. Try again once that has ended."
    return Refusal("conversation_busy", message, status=409)
