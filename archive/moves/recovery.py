"""Rebuilding a conversation, under new ids, from its journal or from an archive's file."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone

from archive.format import records
from archive.format.content import ATTACHMENTS, CONVERSATION, MESSAGES, MOVED, MOVED_MODELS, Section
from archive.format.records import Values
from archive.format.sources import Source
from archive.moves import purging, rows, steps
from archive.moves.incoming_files import IncomingFiles
from chat.conversations.project_access import usable_projects
from chat.index import writer
from chat.jobs import leases, queue
from chat.models import Attachment, Conversation, Job, Message, Rule, Turn
from chat.sessions.services import attach
from chat.tools.servers import chosen_servers
from chat.usage import storage_cap
from profiles.audit import log
from profiles.services import default_profile, usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope

STRETCH = 2000
NO_PROJECT = "The conversation's project is not available here. Its prompt, rules and files are not sent."


@dataclass(frozen=True)
class Recovered:
    conversation: Conversation
    messages: int
    notices: list[str]


def recover_conversation(
    *,
    actor: Actor,
    file: IO[bytes],
    profile_id: UUID | None = None,
    who: log.Who | None = None,
    arrived: Callable[[Recovered], None] | None = None,
) -> Recovered:
    """Makes a conversation from a file, all of which is checked before anything is written.

    `who` is someone acting for the actor. `arrived` is called in the transaction that makes it visible.
    """
    actor.require(Scope.CONVERSATIONS_WRITE)
    if profile_id and not usable_profiles(actor.principal.id).filter(pk=profile_id).exists():
        raise invalid("profile", "No such profile.")
    storage_cap.require_room(actor.tenant_id)
    source = Source(file)
    [original] = [values for section, values in source if section is CONVERSATION]
    conversation = Conversation(tenant_id=actor.tenant_id, owner=actor.principal)
    for name, value in (with_new_ids(conversation, CONVERSATION, original) | {"id": conversation.id}).items():
        setattr(conversation, name, value)
    conversation.status = Conversation.Status.RESTORING
    notices = [*source.notices, *_connect(conversation, profile_id or original.get("profile_id"))]
    notices += _rejoin(conversation, original.get("project_id"))
    with transaction.atomic():
        conversation.save(force_insert=True)
        # If this process dies, the job falls to a worker, which removes the half that was written.
        job = steps.lease_now(steps.DELETION, conversation)
    try:
        with steps.keeping_lease(job):
            messages = _write(job, conversation, source)
            _repair_pointers(job)
        notices += _without_original(conversation)
        _repair_ends(conversation)
        _repair_path(job, conversation.head_id)
        with leases.fenced(job):
            conversation.status = Conversation.Status.ACTIVE
            # An import keeps its times. A recovery comes to the top of the list.
            conversation.updated_at = conversation.updated_at if arrived else timezone.now()
            conversation.save()
            writer.index_title(conversation)
            queue.finish(job)
            if conversation.session_id:
                attach(actor=actor, conversation=conversation)
            details = {"source": original["id"], "format": source.kind, "messages": messages}
            if who:
                action = "conversation.recovered"
                log.record(tenant_id=actor.tenant_id, who=who, action=action, target=conversation, **details)
            else:
                actor.audit("conversation.recovered", conversation, **details)
            if arrived:
                arrived(Recovered(conversation, messages, notices))
    except Exception as error:
        purging.attempt(job)
        raise _explained(error, source) from None
    return Recovered(conversation, messages, notices)


def _connect(conversation: Conversation, profile_id: UUID | None) -> Iterator[str]:
    """Keeps the profile and the tool servers that the new owner may use, and tells of the others."""
    conversation.profile = usable_profiles(conversation.owner_id).filter(pk__in=[profile_id]).first()
    if profile_id and conversation.profile is None:
        conversation.profile = instead = default_profile(conversation.owner_id)
        outcome = f"It now uses {instead.name}." if instead else "Choose one before the next turn."
        yield f"The conversation's model profile is not available here. {outcome}"
    servers = [str(server.id) for server in chosen_servers(conversation)]
    if servers != conversation.tool_servers:
        yield "Some of the conversation's tool servers are not available here, and were switched off."
    conversation.tool_servers = servers


def _rejoin(conversation: Conversation, project_id: UUID | None) -> Iterator[str]:
    """Puts the conversation back into its project, if the new owner may use that."""
    conversation.project = usable_projects(conversation.owner_id).filter(pk__in=[project_id]).first()
    if project_id and conversation.project is None:
        yield NO_PROJECT


def _explained(error: Exception, source: Source) -> Refusal:
    if isinstance(error, IntegrityError):
        return Refusal(f"{source.kind}_damaged", f"The {source.kind} holds one of its records twice.")
    if isinstance(error, leases.LeaseLost):
        return Refusal(
            "interrupted", "The recovery was interrupted, and kept nothing. Try again.", status=503
        )
    return steps.as_refusal(error)


def with_new_ids(conversation: Conversation, section: Section, values: Values) -> Values:
    """Gives a row new ids, derived from the old: that needs no table, and leads to no one else's row."""
    new = dict(values)
    for name, field in records.fields_of(section).items():
        old = values.get(field.attname)
        if field.related_model is Principal:
            new[field.attname] = conversation.owner_id
        elif old and (name == "id" or field.related_model in MOVED_MODELS):
            new[field.attname] = uuid.uuid5(conversation.id, old.hex)
        elif field.is_relation:
            new[field.attname] = None
    return new


def _write(job: Job, conversation: Conversation, source: Source) -> int:
    messages = 0
    with IncomingFiles() as files:
        for section, batch in rows.batched(source):
            if section in IncomingFiles.SECTIONS:
                files.add(section, batch)
                continue
            if section not in MOVED:
                continue
            made = [
                rows.build(conversation, section, with_new_ids(conversation, section, row)) for row in batch
            ]
            for row in made if section is MESSAGES else ():
                claim_authorship(conversation, row)
            if section.settle:
                for row in made:
                    section.settle(row)
            rows.insert(job, section, made)
            messages += len(made) if section is MESSAGES else 0
        for _ in files.store(job, conversation, partial(with_new_ids, conversation, ATTACHMENTS)):
            pass
    return messages


def claim_authorship(conversation: Conversation, message: Message) -> None:
    """Anyone can write a file, so it cannot put words under a member's id. Others keep only their names."""
    own = not message.author_name and (message.author_id or message.role == Message.Role.USER)
    message.author_id = conversation.owner_id if own else None


def _without_original(conversation: Conversation) -> Iterator[str]:
    for attachment in Attachment.objects.filter(conversation=conversation, original=None):
        yield f"{attachment.name} was incomplete. The model still gets it, but it cannot be downloaded."


def _repair_pointers(job: Job) -> None:
    """Clears pointers to rows that a journal lacks because it was cut, or the conversation went on."""
    for section in MOVED:
        pointers = [f for f in records.fields_of(section).values() if f.related_model in MOVED_MODELS]
        for field in sorted(pointers, key=lambda field: field.name != section.anchor):
            targets = field.related_model.objects.filter(pk=OuterRef(field.attname))
            if section is MESSAGES and field.related_model is Message:
                targets = targets.filter(seq__lt=OuterRef("seq"))
            pointing = rows.of(section, job.required_conversation_id).exclude(**{field.attname: None})
            for batch in rows.plan(section, pointing.filter(~Exists(targets))):
                if field.name == section.anchor or not field.null:
                    list(rows.delete(job, batch))
                else:
                    with leases.fenced(job):
                        batch.rows().update(**{field.attname: None})


def _repair_ends(conversation: Conversation) -> None:
    messages = Message.objects.filter(conversation=conversation).order_by("-seq")
    conversation.last_seq = messages.values_list("seq", flat=True).first() or 0
    if conversation.head_id and not messages.filter(pk=conversation.head_id).exists():
        conversation.head_id = messages.filter(on_path=True).values_list("id", flat=True).first()
        conversation.last_turn_id = None
    if conversation.last_turn_id and not Turn.objects.filter(pk=conversation.last_turn_id).exists():
        conversation.last_turn_id = None
    last_rule = Rule.objects.filter(conversation=conversation).aggregate(last=Max("number"))["last"]
    conversation.last_rule = max(conversation.last_rule, last_rule or 0)
    if conversation.correction:
        counted = min(conversation.correction["through_seq"], conversation.last_seq)
        conversation.correction = conversation.correction | {"through_seq": counted}


def _repair_path(job: Job, head_id: UUID | None) -> None:
    """Marks the path to the head, since another version may have been chosen during the export."""
    messages = Message.objects.filter(conversation_id=job.required_conversation_id).order_by("-seq")
    wanted: Any = head_id
    rest = messages
    while stretch := list(rest.values_list("id", "seq", "parent_id", "on_path")[:STRETCH]):
        wrong: dict[bool, list[UUID]] = {True: [], False: []}
        for id, _, parent_id, marked in stretch:
            if marked != (id == wanted):
                wrong[not marked].append(id)
            if id == wanted:
                wanted = parent_id
        with leases.fenced(job):
            for on_path, ids in wrong.items():
                Message.objects.filter(pk__in=ids).update(on_path=on_path)
        rest = messages.filter(seq__lt=stretch[-1][1])
