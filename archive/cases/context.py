"""A hit with what stands around it, read from the rows or the archive as they are now."""

from dataclasses import dataclass

from archive.cases import subjects
from archive.cases.entries import Entry, entry_of
from archive.cases.models import Hit
from archive.cases.subjects import Subject
from archive.models import Archive
from archive.moves.preview import messages_after
from chat.models import Conversation, Message
from profiles.tenants.errors import Refusal

BEFORE, MESSAGES = 5, 20
LONGEST = 20_000
"""Characters that are shown of one text. The export has the rest."""


@dataclass
class Part:
    label: str
    text: str
    cut: bool
    matches: list[tuple[int, int]]


@dataclass
class Shown:
    entry: Entry
    parts: list[Part]
    is_hit: bool


@dataclass
class Context:
    hit: Hit
    entries: list[Shown]
    earlier: int | None = None
    later: int | None = None
    """Each is the `after` that gives the neighbouring messages, if there are any."""


def context_of(hit: Hit, after: int | None) -> Context:
    """The text that matched and, in a conversation, the messages around it or those past number `after`."""
    entries = _matched(hit) if after is None and (hit.kind != "message" or hit.kept) else []
    context = Context(hit, [])
    if hit.conversation:
        after = max((hit.seq or 0) - 1 - BEFORE, 0) if after is None else after
        messages = _messages(hit.conversation, after)
        entries += [entry_of(Message, vars(message)) for message in messages]
        context.earlier = max(after - MESSAGES, 0) if after else None
        context.later = (
            messages[-1].seq if messages and messages[-1].seq < hit.conversation.last_seq else None
        )
    context.entries = [_shown(entry, hit) for entry in entries]
    return context


def _matched(hit: Hit) -> list[Entry]:
    """The row as it is, and its kept copies, one of which has the words if it has changed since."""
    subject, found = Subject(hit.subject_kind, hit.subject_id), []
    copies = subjects.copies_of(subject)
    if not hit.kept:
        for item in subjects.read(subject):
            if isinstance(item, Entry) and item.id == hit.item_id:
                found.append(item)
                break
    copies = copies.filter(pk=hit.item_id) if hit.kept else copies.filter(object_id=hit.item_id)
    for copy in copies.order_by("-created_at")[:MESSAGES]:
        found += [item for item in subjects.read_copy(copy) if isinstance(item, Entry)]
    return found


def _messages(conversation: Conversation, after: int) -> list[Message]:
    if conversation.status == Conversation.Status.ACTIVE:
        live = Message.objects.filter(
            conversation=conversation, seq__gt=after, seq__lte=conversation.last_seq
        )
        return list(live.order_by("seq")[:MESSAGES])
    for archive in Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED):
        return messages_after(archive, after=after, size=MESSAGES)
    raise Refusal("conversation_busy", "This conversation is being moved. Try again in a moment.", status=409)


def _shown(entry: Entry, hit: Hit) -> Shown:
    is_hit, parts = entry.id == hit.item_id, []
    attached = "\n".join(file["name"] for file in entry.attached)
    for label, text in [*entry.texts, *[("Files", attached)] * bool(attached)]:
        at = text.find(hit.snippet) if is_hit else -1
        start = max(min(at - LONGEST // 4, len(text) - LONGEST), 0)
        matches = [(at - start + left, at - start + right) for left, right in hit.matches if at >= 0]
        parts.append(Part(label, text[start : start + LONGEST], len(text) > LONGEST, matches))
    return Shown(entry, parts, is_hit)
