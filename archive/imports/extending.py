"""Adds to a conversation what it has gained since its import. Nothing that is here is changed.

New messages are written off the path, in short transactions, and the last one moves the head. Whatever a
crash leaves is found to be here at the next attempt.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction

from archive.format.content import ATTACHMENTS, BY_NAME, MESSAGES, Section
from archive.imports import earlier
from archive.imports.account import Entry
from archive.imports.writing import Rows
from archive.models import ImportLink
from archive.moves import rows
from chat.actions.messages import move_head
from chat.jobs import queue
from chat.models import Conversation, Message, Rule
from chat.models.locks import lock_conversation
from chat.stream import events
from profiles.tenants.actor import Actor

RULES = BY_NAME["rules"]
BOTH_WENT_ON = "It went on here too, so its new messages are another version, from where the two parted."


@dataclass
class Growth(Rows):
    """The new rows, which point at this conversation's ids. The rules still have the file's numbers."""

    head_id: UUID | None = None
    shared: set[UUID] = field(default_factory=set)
    """The messages that are both here and in the file."""
    earlier_rules: list[Rule] = field(default_factory=list)
    """The file's other rules, which a new one may reverse."""
    others: list[tuple[Section, list[Any]]] = field(default_factory=list)
    """Batches of turns and of tool runs."""


def extend(
    conversation: Conversation, growth: Growth, *, actor: Actor, arrived: Callable[[Entry, bool], None]
) -> None:
    """Writes the growth. `arrived` is called in the last transaction, and told if the head was left alone."""
    if conversation.status == Conversation.Status.ARCHIVED:
        raise earlier.Archived(conversation)
    with _locked(conversation):
        pass  # before any file is read for nothing
    writer = _Writer(conversation, growth)
    sized = ((message, len(message.content) + len(message.reasoning)) for message in growth.messages)
    *first, last = [*growth.others, *((MESSAGES, batch) for batch in rows.grouped(sized))] or [(MESSAGES, [])]
    with ExitStack() as held:
        growth.store_files(held)
        for section, batch in first:
            with _locked(conversation) as locked:
                writer.write(locked, section, batch)
        with _locked(conversation) as locked:
            writer.write(locked, *last)
            entry = growth.entry("extended", locked)
            if went_on_here := _went_on_here(locked, growth):
                entry.problems += [(locked.title, BOTH_WENT_ON)] if growth.messages else []
            elif head := Message.objects.filter(conversation=locked, pk__in=[growth.head_id]).first():
                move_head(locked, head)
            writer.write_rules(locked, writer.rules.pop(None, []))
            events.emit(locked, "conversation.updated", locked)
            actor.audit("conversation.extended", locked, messages=len(growth.messages))
            arrived(entry, went_on_here)


@contextmanager
def _locked(conversation: Conversation) -> Iterator[Conversation]:
    with transaction.atomic():
        locked = lock_conversation(conversation.id)
        usable = (
            locked
            and locked.status == Conversation.Status.ACTIVE
            and locked.owner_id == conversation.owner_id
        )
        if not (locked and usable and queue.slot_is_free(locked)):
            raise earlier.busy()
        yield locked


def _went_on_here(conversation: Conversation, growth: Growth) -> bool:
    if conversation.head_id is None or conversation.head_id in growth.shared:
        return False
    link = ImportLink.objects.filter(conversation=conversation).first()
    return conversation.head_id != link.head_id if link else conversation.last_turn_id is not None


class _Writer:
    def __init__(self, conversation: Conversation, growth: Growth) -> None:
        new = {message.id for message in growth.messages}
        self.rules = defaultdict[UUID | None, list[Rule]](list)
        """By their new message. Those under None were added by hand, or to a message that is here."""
        for rule in growth.rules:
            self.rules[rule.message_id if rule.message_id in new else None].append(rule)
        self._files = defaultdict[UUID | None, list[Any]](list)
        for attachment, _ in growth.attachments:
            self._files[attachment.message_id].append(attachment)
        here = list(
            Rule.objects.filter(conversation=conversation).values_list("id", "message", "text", "number")
        )
        by_id = {id: number for id, _, _, number in here}
        by_text: dict[tuple[UUID | None, str], int] = {
            (message, text): number for _, message, text, number in here
        }
        self._numbers = {
            rule.number: by_id.get(rule.id) or by_text.get((rule.message_id, rule.text))
            for rule in growth.earlier_rules
        }

    def write(self, conversation: Conversation, section: Section, batch: list[Any]) -> None:
        for row in batch:
            row.conversation_id = conversation.id
        if section is not MESSAGES:
            return rows.write(conversation, section, batch)
        for message in batch:
            conversation.last_seq = message.seq = conversation.last_seq + 1
            conversation.updated_at, message.on_path = max(conversation.updated_at, message.created_at), False
            conversation.several_authors |= bool(message.author_name)
        if files := [attachment for message in batch for attachment in self._files[message.id]]:
            conversation.has_files = True
            self.write(conversation, ATTACHMENTS, files)
        rows.write(conversation, MESSAGES, batch)
        conversation.save(update_fields=["last_seq", "updated_at", "has_files", "several_authors"])
        return self.write_rules(
            conversation, [rule for each in batch for rule in self.rules.pop(each.id, [])]
        )

    def write_rules(self, conversation: Conversation, rules: list[Rule]) -> None:
        """Gives rules this conversation's next numbers, and stores them."""
        if not rules:
            return
        said = Message.objects.filter(conversation=conversation, pk__in={rule.message_id for rule in rules})
        seqs: dict[UUID | None, int] = dict(said.values_list("id", "seq"))
        for rule in rules:
            conversation.last_rule = self._numbers[rule.number] = conversation.last_rule + 1
            rule.number, rule.seq = conversation.last_rule, seqs.get(rule.message_id, conversation.last_seq)
            rule.replaces = list(filter(None, map(self._numbers.get, rule.replaces)))
        self.write(conversation, RULES, rules)
        conversation.save(update_fields=["last_rule"])
