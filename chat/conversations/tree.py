"""The versions of a conversation. Whoever moves the head holds the lock, and has found the slot free."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from chat.conversations import ledger
from chat.models import Conversation, Message
from chat.stream import events
from profiles.tenants.errors import Refusal

BATCH = 500


def ancestry(message: Message, *, batch: int = BATCH) -> Iterator[list[Message]]:
    """The message and all before it on its branch, newest first, a batch at a time."""
    rows = Message.objects.filter(conversation_id=message.conversation_id).order_by("-seq")
    wanted: UUID | None = message.id
    before = message.seq + 1
    while wanted and (read := list(rows.filter(seq__lt=before)[:batch])):
        before, found = read[-1].seq, []
        for row in read:
            if row.id == wanted:
                found.append(row)
                wanted = row.parent_id
        yield found


def question_of(message: Message) -> Message:
    for earlier in chain.from_iterable(ancestry(message, batch=20)):
        if earlier.role == Message.Role.USER:
            return earlier
    raise Refusal("nothing_to_regenerate", "No user's message comes before this one.", status=409)


def answers_to(question: Message) -> QuerySet[Message]:
    """The first step of each answer."""
    return Message.objects.filter(parent=question, role=Message.Role.ASSISTANT)


def last_steps(firsts: Sequence[Message]) -> list[Message]:
    answers = []
    for first in firsts:
        said = Message.objects.filter(conversation_id=first.conversation_id, role=Message.Role.ASSISTANT)
        # A turn's messages have consecutive numbers, so this is one short range of an index.
        reach = first.seq + settings.XSESSION_MAX_STEPS + settings.XSESSION_MAX_TOOL_CALLS
        steps = (
            said.filter(seq__range=(first.seq, reach), turn_id=first.turn_id)
            if first.turn_id
            else said.none()
        )
        answers.append(steps.order_by("seq").last() or first)
    return answers


def branch_of(message: Message) -> tuple[list[int], int]:
    """The seqs from `message` back to the path, and the seq at which they leave it (or 0)."""
    if message.on_path:
        return [], message.seq
    rows = Message.objects.filter(conversation_id=message.conversation_id)
    branch, wanted, before = [message.seq], message.parent_id, message.seq
    # A parent is always older than its child, so one pass backwards meets every ancestor.
    older = rows.filter(on_path=False).order_by("-seq").values_list("id", "seq", "parent_id")
    while wanted:
        if joint := rows.filter(pk=wanted, on_path=True).values_list("seq", flat=True).first():
            return branch, joint
        batch = list(older.filter(seq__lt=before)[:BATCH])
        for row_id, seq, parent_id in batch:
            if row_id == wanted:
                branch.append(seq)
                wanted = parent_id
        before = batch[-1][1]
    return branch, 0


def set_head(conversation: Conversation, target: Message | None) -> None:
    """Makes the path end at `target`. `actions.messages.move_head` also sees to the summaries."""
    branch, joint = branch_of(target) if target else ([], 0)
    ledger.path(conversation).filter(seq__gt=joint).update(on_path=False)
    for start in range(0, len(branch), BATCH):
        seqs = branch[start : start + BATCH]
        Message.objects.filter(conversation=conversation, seq__in=seqs).update(on_path=True)
    conversation.head = target
    conversation.save(update_fields=["head"])
    events.emit(conversation, "conversation.head_moved", conversation)


def newest_under(message: Message) -> Message:
    """The last message that was added to the branches that grow from this one."""
    later = Message.objects.filter(conversation_id=message.conversation_id, seq__gt=message.seq)
    descendants, newest = {message.id}, message.id
    for row_id, parent_id in later.order_by("seq").values_list("id", "parent_id").iterator(BATCH):
        if parent_id in descendants:
            descendants.add(row_id)
            newest = row_id
    return Message.objects.get(pk=newest)


def versions_of(conversation: Conversation, messages: Sequence[Message]) -> dict[UUID | None, list[UUID]]:
    """The ids of these messages and of their siblings, by parent and oldest first."""
    parents = {message.parent_id for message in messages}
    rows = Message.objects.values_list("seq", "parent_id", "id")
    siblings = list(rows.filter(parent_id__in=parents - {None}))
    if None in parents:
        siblings += rows.filter(conversation=conversation, parent=None)
    found: dict[UUID | None, list[UUID]] = defaultdict(list)
    for _, parent_id, row_id in sorted(siblings):
        found[parent_id].append(row_id)
    return found
