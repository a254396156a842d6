"""A fork: an independent copy of the path to one message, with all that held there.

It is written a batch at a time, like a recovery, so that a long one holds up no other writer.
"""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from archive.forks import for_readers
from archive.format import records
from archive.format.content import BY_NAME, CONVERSATION, MESSAGES, MOVED, MOVED_MODELS, Section
from archive.format.records import Values
from archive.moves import purging, rows, steps
from archive.moves.finding_rules import RuleFinder
from archive.moves.recovery import with_new_ids
from chat.conversations.access import readable_active_conversation
from chat.conversations.readers import seen_by
from chat.index import writer
from chat.jobs import leases, queue
from chat.models import Attachment, Conversation, Job, Message, Rule, Summary, ToolRun, Turn
from chat.models.locks import lock_conversation
from chat.search.choices import settings_of
from chat.sessions.services import attach
from chat.usage import storage_cap
from profiles.services import default_profile, usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.scopes import Scope

MARK = " (fork)"
RESET: dict[Any, Values] = {Message: {"on_path": True}, Turn: {"idempotency_key": ""}}
SHARED: dict[Any, tuple[str, ...]] = {Attachment: ("original_id", "extracted_id")}
"""Columns that the stored format does not have. With them a fork points at the same bytes."""


def fork_conversation(*, actor: Actor, conversation_id: UUID, through_seq: int | None = None) -> Conversation:
    """Makes a fork. Messages keep their `seq`, so what a summary or an excerpt says of one stays true."""
    with transaction.atomic():
        actor.require(Scope.CONVERSATIONS_WRITE)
        lock_conversation(conversation_id)
        source = readable_active_conversation(actor=actor, conversation_id=conversation_id)
        last = _last_message(source, through_seq)
        if source.owner_id != actor.principal.id and last and not last.on_path:
            raise invalid("through_seq", f"This conversation has no finished message {through_seq}.")
        storage_cap.require_room(actor.tenant_id)
        fork = _begun(actor, source, last)
        # If this process dies, the job falls to a worker, which removes the half that was written.
        job = steps.lease_now(steps.DELETION, fork)
    try:
        with steps.keeping_lease(job):
            messages = _copy(job, source, fork, last)
        with leases.fenced(job):
            fork.status = Conversation.Status.ACTIVE
            fork.save(update_fields=["status", "last_rule"])
            writer.index_title(fork)
            queue.finish(job)
            if fork.session_id:
                attach(actor=actor, conversation=fork)
            actor.audit("conversation.forked", fork, source=source.id, messages=messages)
    except Exception as error:
        purging.attempt(job)
        if isinstance(error, leases.LeaseLost):
            raise Refusal("interrupted", "The fork was interrupted. Try again.", status=503) from None
        raise
    return fork


def _last_message(source: Conversation, through_seq: int | None) -> Message | None:
    if through_seq is None:
        return Message.objects.filter(pk=source.head_id).first() if source.head_id else None
    for message in Message.objects.filter(conversation=source, seq=through_seq, seq__lte=source.last_seq):
        return message
    raise invalid("through_seq", f"This conversation has no finished message {through_seq}.")


def _begun(actor: Actor, source: Conversation, last: Message | None) -> Conversation:
    fork = Conversation(tenant_id=source.tenant_id, owner=actor.principal)
    visible = seen_by(fork.owner_id, source)(source)
    inherited = {field.attname: getattr(visible, field.attname) for field in records.columns_of(CONVERSATION)}
    if by_reader := source.owner_id != fork.owner_id:
        inherited = for_readers.shown(Conversation, inherited)
    last_seq, now = last.seq if last else 0, timezone.now()
    own = {
        "id": fork.id,
        "status": Conversation.Status.RESTORING,
        "title": inherited["title"] and inherited["title"].removesuffix(MARK)[: 200 - len(MARK)] + MARK,
        "profile_id": source.profile_id,
        "project_id": source.project_id,
        "pinned": False,
        "last_turn_id": None,
        "last_seq": last_seq,
        "compact_failures": 0,
        "compact_from_seq": 0,
        "created_at": now,
        "updated_at": now,
    }
    for name, value in (
        with_new_ids(fork, CONVERSATION, inherited | {"head_id": last and last.id}) | own
    ).items():
        setattr(fork, name, value)
    if by_reader:
        usable = usable_profiles(fork.owner_id).filter(pk__in=[source.profile_id])
        fork.profile, fork.project = usable.first() or default_profile(fork.owner_id), None
        fork.memory, fork.find_rules = settings_of(fork.owner_id).memory, actor.principal.find_rules
    if fork.correction:
        fork.correction = fork.correction | {"through_seq": min(fork.correction["through_seq"], last_seq)}
    fork.save(force_insert=True)
    return fork


def _copy(job: Job, source: Conversation, fork: Conversation, last: Message | None) -> int:
    path, turns = _ancestry(source, last)
    live = Turn.objects.filter(conversation=source, status__in=Turn.LIVE).values_list("id", flat=True)
    kept = (path | turns) - set(live)
    copied, by_reader, finder = 0, source.owner_id != fork.owner_id, RuleFinder(fork)
    visible: Callable[[Any], Any] = seen_by(fork.owner_id, source)
    for section in MOVED:
        if by_reader and section.model not in for_readers.SHOWN:
            continue
        for batch in rows.plan(section, _candidates(section, source, last)):
            made = []
            names = [
                *(field.attname for field in records.columns_of(section)),
                *SHARED.get(section.model, ()),
            ]
            for values in batch.rows().order_by(section.order, "id").values(*names):
                if _belongs(section, values, kept):
                    kept.add(values["id"])
                    allowed = for_readers.shown(section.model, values) if by_reader else values
                    own = with_new_ids(fork, section, allowed) | RESET.get(section.model, {})
                    made.append(visible(rows.build(fork, section, own)))
            if section.settle:
                for row in made:
                    section.settle(row)
            rows.insert(job, section, made)
            # A reader cannot see the owner's list, nor what was changed in it or dropped from it.
            if by_reader and section is MESSAGES:
                found = ((rule, len(rule.text)) for row in made for rule in finder.rules_in(row))
                for rules in rows.grouped(found):
                    rows.insert(job, BY_NAME["rules"], rules)
            copied += len(made) if section is MESSAGES else 0
    still_there = Conversation.objects.filter(pk=source.pk, status=Conversation.Status.ACTIVE)
    if copied != len(path) or not still_there.exists():
        raise Refusal("conversation_busy", "The conversation was archived or deleted meanwhile.", status=409)
    return copied


def _ancestry(source: Conversation, last: Message | None) -> tuple[set[UUID], set[UUID]]:
    """Lists the ids of the messages from the root to `last`, and of their turns."""
    path, turns, wanted = set(), set(), last.id if last else None
    older = _candidates(MESSAGES, source, last).order_by("-seq").values_list("id", "parent_id", "turn_id")
    for message_id, parent_id, turn_id in older.iterator(2000):
        if message_id == wanted:
            path.add(message_id)
            turns.add(turn_id)
            wanted = parent_id
    return path, turns - {None}


def _candidates(section: Section, source: Conversation, last: Message | None) -> QuerySet[Any]:
    seq = last.seq if last else 0
    at_head = (last.id if last else None) == source.head_id
    wanted: dict[Any, Q] = {
        Message: Q(seq__lte=seq),
        Attachment: Q(message__isnull=False),
        ToolRun: Q(result_message__seq__lte=seq),
        Summary: Q(status=Summary.Status.COMMITTED, through_seq__lte=seq),
        # A rule that a person added to the list has no message, and held from then on.
        Rule: Q(dropped=False, seq__lte=source.last_seq if at_head else seq),
    }
    return rows.of(section, source.id).filter(wanted.get(section.model, Q()))


def _belongs(section: Section, values: Values, kept: set[UUID]) -> bool:
    """Tells whether a row goes into the fork, and clears its pointers to rows that stay behind."""
    if not section.anchor and values["id"] not in kept:
        return False
    for field in records.columns_of(section):
        if (
            field.related_model in MOVED_MODELS
            and values[field.attname]
            and values[field.attname] not in kept
        ):
            if field.name == section.anchor or not field.null:
                return False
            values[field.attname] = None
    return True
