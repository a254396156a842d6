"""A live conversation as a journal. docs/journal.md has the format."""

from collections.abc import Iterator
from typing import IO
from uuid import UUID

from archive.exports import whole
from archive.format import records
from archive.format.content import CONVERSATION
from archive.format.records import Record
from archive.moves import outgoing
from chat.conversations.access import access_active_conversation
from chat.core import journal
from chat.models import Conversation
from chat.search import sources
from profiles.tenants.actor import Actor


def export_journal(*, actor: Actor, conversation_id: UUID) -> IO[bytes]:
    """Writes the journal to a temporary file, which the caller closes. The conversation may go on."""
    conversation = access_active_conversation(actor=actor, conversation_id=conversation_id)
    file = whole.write(conversation.id, journal_of)
    actor.audit("conversation.exported", conversation, format="journal")
    return file


def journal_of(conversation: Conversation) -> Iterator[bytes]:
    return journal.write({}, records_of(conversation))


def records_of(conversation: Conversation) -> Iterator[Record]:
    """Reads all of the conversation, up to the last message that was final when its row was read."""
    yield {"type": CONVERSATION.type, **records.to_record(CONVERSATION, vars(conversation))}
    for section, batches in outgoing.plan(conversation.id, through_seq=conversation.last_seq):
        for batch in batches:
            for record in batch.records():
                if "sources" in record:
                    record["sources"] = sources.own_only(record["sources"])
                yield {"type": section.type, **record}
