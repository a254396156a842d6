"""A live conversation as a journal. docs/journal.md has the format."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from archive.format import records
from archive.format.content import CONVERSATION, MESSAGES, SECTIONS
from archive.format.records import CUT, Record
from archive.moves import rows
from chat.conversations.access import access_active_conversation
from chat.core import journal
from chat.models import Conversation
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import tenant_scope

PIECE = 256 * 1024


def export_journal(*, actor: Actor, conversation_id: UUID) -> Iterator[bytes]:
    """Holds the messages that are final now. It takes no lock, so the conversation may go on meanwhile."""
    conversation = access_active_conversation(actor=actor, conversation_id=conversation_id)
    actor.audit("conversation.exported", conversation, format="journal")
    return journal_of(conversation)


def journal_of(conversation: Conversation) -> Iterator[bytes]:
    return joined(journal.write({}, records_of(conversation)))


def records_of(conversation: Conversation) -> Iterator[Record]:
    yield {"type": CONVERSATION.type, **records.to_record(CONVERSATION, vars(conversation))}
    for section in SECTIONS:
        # The scope is never held across a `yield`, where it would leak to the reader.
        with tenant_scope(conversation.tenant_id):
            wanted = rows.of(section, conversation.id)
            batches = rows.plan(
                section, wanted.filter(seq__lte=conversation.last_seq) if section is MESSAGES else wanted
            )
        for batch in batches or [rows.Batch(section, b"")]:
            with tenant_scope(conversation.tenant_id):
                found = batch.records()
                live = Conversation.objects.filter(pk=conversation.id, status=Conversation.Status.ACTIVE)
                whole = len(found) == len(batch) and live.exists()
            if not whole:
                yield {"type": CUT}
                return
            yield from ({"type": section.type, **record} for record in found)


def joined(lines: Iterable[bytes]) -> Iterator[bytes]:
    piece = bytearray()
    for line in lines:
        piece += line
        if len(piece) >= PIECE:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)
