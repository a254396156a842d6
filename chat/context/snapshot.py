"""Reads what a request is built from, with no lock. Each query is bounded by the window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet

from chat.calls import profile_of
from chat.context.budgets import budget_of
from chat.context.offering import offering
from chat.context.personal_rules import with_personal
from chat.context.tool_pictures import name_pictures
from chat.conversations import ledger
from chat.core import constraints, memory
from chat.core import messages as core
from chat.core.budget import RESULT_SHARE, Budget
from chat.core.facts import Fact
from chat.core.tokens import MESSAGE_OVERHEAD
from chat.files.for_model import takes_images, with_files
from chat.models import Conversation, Message, Rule, Summary
from chat.projects.instructions import instructions_of
from profiles.models import Profile
from profiles.tenants import prepared

REACH = 1.25
"""How many input limits of the tail are read."""
RULES_READ = 500
"""From each end of the list. The shares of all but the largest windows fill up long before."""
BATCH = 100
NO_IMAGES = {
    "code": "images_unsupported",
    "message": "This model does not take images, so it was told only their names. They are kept for another.",
}


class PathChanged(Exception):
    """The head moved while messages were being read."""


@dataclass(frozen=True)
class Snapshot:
    budget: Budget
    context: memory.Context
    summary: Summary | None
    pins: Sequence[Message]
    rules: Sequence[Rule]
    backlog: float = 0
    """Roughly how many further tails lie between the summary and the one that was read."""
    notices: Sequence[dict[str, str]] = ()


def current_profile(conversation: Conversation) -> Profile | None:
    return profile_of(conversation)


def read_snapshot(conversation: Conversation, profile: Profile | None) -> Snapshot:
    budget, summary = budget_of(conversation, profile), summary_in_use(conversation)
    after = summary.through_seq if summary else 0
    tail, backlog = _tail(conversation, after, budget)
    pins, rules = pins_of(conversation), rules_of(conversation)
    offered = offering(conversation, profile, budget)
    context = memory.Context(
        system=offered.system(instructions_of(conversation)),
        tail=name_pictures(with_files(conversation, tail, profile, budget), tail, profile, budget),
        summary=core_summary(summary),
        pins=[ledger.to_core(pin) for pin in pins],
        rules=with_personal(conversation, [core_rule(rule) for rule in rules]),
        tools=offered.tools,
        recall_tools=offered.recall,
        recall=None if conversation.memory == Conversation.Memory.OFF and not offered.has_files else (),
        has_files=offered.has_files,
        gap=bool(backlog),
        exchange=_exchange_before(conversation, tail) if summary or backlog else (),
    )
    unseen = not takes_images(profile) and any(
        file["kind"] == "image" for message in tail[-1:] for file in message.attachments
    )
    notices = (*offered.notices, *([NO_IMAGES] if unseen else []))
    return Snapshot(budget, context, summary, pins, rules, backlog, notices)


def summary_in_use(conversation: Conversation) -> Summary | None:
    return next(iter(_newest_summary(conversation.id, conversation.head_id)), None)


@prepared.select
def _newest_summary(conversation: UUID, head_id: UUID | None) -> QuerySet[Summary]:
    holding = Summary.objects.filter(
        conversation=conversation, status=Summary.Status.COMMITTED, rolled_back=False, through__on_path=True
    )
    # A question that is to be answered again must be shown, not summarised.
    unanswered = Q(through_id=head_id, through__role=Message.Role.USER)
    return holding.exclude(unanswered).order_by("-through_seq", "-committed_at")[:1]


@prepared.select
def _pinned(conversation: UUID) -> QuerySet[Message]:
    return Message.objects.filter(conversation=conversation, pinned=True)


def pins_of(conversation: Conversation) -> list[Message]:
    # Sorted here: asked for an order, SQLite would walk the whole path instead of the index of pins.
    return sorted((pin for pin in _pinned(conversation.id) if pin.on_path), key=lambda pin: pin.seq)


def rules_on_path(conversation: Conversation) -> QuerySet[Rule]:
    return Rule.objects.filter(
        Q(message=None) | Q(message__on_path=True), conversation=conversation, dropped=False
    )


@prepared.select
def _newest_rules(conversation_id: UUID) -> QuerySet[Rule]:
    return rules_on_path(Conversation(pk=conversation_id)).order_by("-number")[:RULES_READ]


def rules_of(conversation: Conversation) -> list[Rule]:
    if not conversation.last_rule:
        return []
    rules = _newest_rules(conversation.id)
    if len(rules) == RULES_READ:
        rules += rules_on_path(conversation).order_by("-edited", "number")[:RULES_READ]
    return sorted(set(rules), key=lambda rule: rule.number)


def core_rule(rule: Rule) -> constraints.Rule:
    return constraints.Rule(
        rule.number, rule.text, rule.seq, rule.edited, tuple(rule.replaces), rule.nominated
    )


def core_summary(summary: Summary | None) -> memory.Summary | None:
    if summary is None:
        return None
    return memory.Summary(summary.text, summary.through_seq, tuple(Fact(**fact) for fact in summary.facts))


def _between(conversation_id: UUID, after: int, through: int) -> QuerySet[Message]:
    # Given two lower bounds, SQLite may seek to the wrong one, so each query has just one.
    return ledger.path(Conversation(pk=conversation_id)).filter(seq__gt=after, seq__lte=through)


_messages = prepared.select(_between)


@prepared.select
def _sizes(
    conversation_id: UUID, after: int, through: int, *, most: int
) -> QuerySet[Message, tuple[int, str, int]]:
    return (
        _between(conversation_id, after, through).order_by("-seq").values_list("seq", "role", "tokens")[:most]
    )


def _tail(conversation: Conversation, after: int, budget: Budget) -> tuple[list[Message], float]:
    """The newest messages after `after`, and the backlog before them, which is 0 if there is none.

    The stored estimates say how far back to read, so no text is fetched that cannot be sent.
    """
    id, last = conversation.id, conversation.last_seq
    reach = int(budget.input_limit * REACH / min(budget.correction.ratio, 1))
    # Rounded up, so that conversations share its SQL.
    most, result_limit = (reach // MESSAGE_OVERHEAD | 511) + 1, budget.share(RESULT_SHARE)
    sizes = _sizes(id, after, last, most=most)
    turn_start = step_start = reached = 0
    for seq, role, tokens in sizes:
        reached += 1
        reach -= max(min(tokens, result_limit) if role == Message.Role.TOOL else tokens, MESSAGE_OVERHEAD)
        if reach < 0 and step_start:
            break
        step_start = step_start if role == Message.Role.TOOL else seq
        turn_start = seq if role == Message.Role.USER else turn_start
    else:
        if len(sizes) < most:
            return _messages(id, after, last), 0
    backlog = max((last - after) / reached - 1, 1)
    if turn_start:
        return _messages(id, turn_start - 1, last), backlog
    # The current turn alone is too long: its question, and its newest steps.
    asked = list(_between(id, after, last).filter(role=Message.Role.USER).order_by("-seq")[:1])
    steps = _messages(id, (step_start or sizes[-1][0]) - 1, last)
    return [*asked, *steps], backlog


def _exchange_before(conversation: Conversation, tail: Sequence[Message]) -> list[core.Message]:
    """The question and answer before a tail of one turn. A longer tail holds its own last exchange."""
    if sum(message.role == Message.Role.USER for message in tail) != 1:
        return []
    earlier = ledger.path(conversation).filter(seq__lt=tail[0].seq).order_by("-seq")
    if (asked := earlier.filter(role=Message.Role.USER).first()) is None:
        return []
    answers = earlier.filter(seq__gt=asked.seq, role=Message.Role.ASSISTANT).exclude(content="")
    return [ledger.to_core(message) for message in (asked, *answers[:1])]


def covered_by(summary: Summary) -> Iterator[core.Message]:
    """The messages that a summary is written from, a batch at a time."""
    path = Message.objects.filter(conversation_id=summary.conversation_id, on_path=True).order_by("seq")
    after, previous = summary.from_seq - 1, None
    while batch := list(path.filter(seq__gt=after, seq__lte=summary.through_seq)[:BATCH]):
        for message in batch:
            if previous and message.parent_id != previous:
                raise PathChanged
            after, previous = message.seq, message.id
            yield ledger.to_core(message)
    if previous != summary.through_id:
        raise PathChanged
