"""Giving a conversation to another member: an offer, which they accept, and a job that hands it over.

What is private to the giver stays behind: their model, tool servers, project, sessions and other chats.
"""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal

from chat.actions import ratings
from chat.calls import require_may_chat
from chat.context import compaction
from chat.conversations import authors, inventory, readers, sharing
from chat.conversations.access import (
    as_seen_by,
    lock_active_conversation,
    lock_own_conversation,
    offered_conversations,
)
from chat.conversations.project_access import usable_projects
from chat.core.tokens import estimate_text
from chat.files import blobs
from chat.index import backlog, rows, writer
from chat.jobs import leases, queue, steps
from chat.jobs.kinds import KINDS
from chat.models import Attachment, Conversation, Job, Mark, Message, Rule, Summary, ToolRun
from chat.models.locks import lock_conversation
from chat.notifications.notify import Kind, notify, settle
from chat.search import sources
from chat.sessions.services import detach, session_named
from chat.stream import events
from chat.tools import runs
from chat.tools.servers import chosen_servers
from profiles.services import default_profile, usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Scope

JOB = "handover"
BATCH = 50

owner_changing = Signal()
"""Sent with the locked `conversation` before it is offered and before it changes hands. It may be refused."""
owner_changed = Signal()


@transaction.atomic
def offer(*, actor: Actor, conversation_id: UUID, principal_id: UUID) -> Conversation:
    """Offers it to a member, who can read it from now on. It takes the place of an earlier offer."""
    conversation = lock_active_conversation(actor=actor, conversation_id=conversation_id)
    if principal_id == actor.principal.id or not may_chat(principal_id):
        raise invalid("member", "No such teammate, or their role does not let them chat.")
    _require_not_accepted(conversation)
    owner_changing.send(Conversation, conversation=conversation)
    if conversation.offered_to_id != principal_id:
        _set_offer(conversation, principal_id)
        actor.audit("conversation.offered", conversation, member=principal_id)
    return conversation


@transaction.atomic
def end_offer(*, actor: Actor, conversation_id: UUID) -> None:
    """Withdraws the owner's offer, or declines one that was made to the actor."""
    declined = offered_conversations(actor).filter(pk=conversation_id).exists()
    conversation = (_lock_offered if declined else lock_own_conversation)(
        actor=actor, conversation_id=conversation_id
    )
    _require_not_accepted(conversation)
    if conversation.offered_to_id:
        _set_offer(conversation, None)
        actor.audit(f"conversation.offer_{'declined' if declined else 'withdrawn'}", conversation)


@transaction.atomic
def accept(*, actor: Actor, conversation_id: UUID) -> None:
    """Starts the handover, which holds the writer's slot. The conversation's `owner` changes at its end."""
    conversation = _lock_offered(actor=actor, conversation_id=conversation_id)
    if Job.objects.filter(conversation=conversation, kind=JOB).exists():
        return
    queue.require_free_slot(conversation)
    owner_changing.send(Conversation, conversation=conversation)
    end_other_work(conversation)
    settle(Kind.OFFERED, conversation)
    conversation.acting_as = actor.principal.id
    queue.enqueue(kind=JOB, subject_id=conversation.id, conversation=conversation, holds_slot=True)
    actor.audit("conversation.offer_accepted", conversation)


def may_chat(principal_id: UUID) -> bool:
    try:
        require_may_chat(principal_id)
    except Refusal:
        return False
    return True


def _lock_offered(*, actor: Actor, conversation_id: UUID) -> Conversation:
    actor.require(Scope.CONVERSATIONS_WRITE)
    conversation = lock_conversation(conversation_id)
    if conversation is None or not offered_conversations(actor).filter(pk=conversation_id).exists():
        raise not_found("offer")
    return conversation


def _require_not_accepted(conversation: Conversation) -> None:
    if Job.objects.filter(conversation=conversation, kind=JOB).exists():
        raise Refusal("conversation_busy", "The offer was accepted, and is being carried out.", status=409)


def _set_offer(conversation: Conversation, principal_id: UUID | None) -> None:
    conversation.offered_to_id = principal_id
    conversation.save(update_fields=["offered_to"])
    settle(Kind.OFFERED, conversation)
    if principal_id:
        notify(Kind.OFFERED, to=[principal_id], about=conversation, by=conversation.owner_id)
    if conversation.status == Conversation.Status.ACTIVE:
        events.emit(conversation, "conversation.updated", conversation)
    sharing.recheck(conversation)


def end_other_work(conversation: Conversation) -> None:
    """Ends the titles, summaries and apps' calls that run beside the slot, on the giver's keys."""
    compaction.cancel_pending(conversation)
    for job in Job.objects.filter(conversation=conversation, holds_slot=False):
        if abandon := KINDS[job.kind].abandon:
            abandon(job, conversation)
            queue.finish(job)
    runs.close(conversation, runs.open_runs(conversation), "The conversation was given away.")


def _carry_out_offer(job: Job) -> steps.Steps:
    giver_id = Conversation.objects.get(pk=job.subject_id).owner_id

    def audit(conversation: Conversation) -> None:
        Actor(job.principal).audit("conversation.given", conversation, giver=giver_id)

    yield from hand_over(job, call_off=_call_off_if_refused, done=audit)


def hand_over(
    job: Job, *, call_off: Callable[[Job, Conversation], bool], done: Callable[[Conversation], None]
) -> steps.Steps:
    """Gives the job's conversation to the job's principal. A worker that takes over starts from the top.

    `call_off` is asked first and last, and says whether it has ended the job. `done` runs in the
    transaction that changes the owner.
    """
    with leases.fenced(job) as conversation:
        if call_off(job, conversation):
            return
    seen = as_seen_by(job.principal_id, Conversation.objects.filter(pk=conversation.id)).get()
    mask, giver = readers.Mask(seen), seen.owner
    keeps_project = usable_projects(job.principal_id).filter(pk__in=[seen.project_id]).exists()
    yield from _rewrite(job, Message, lambda row: _cleared_message(row, mask, keeps_project))
    yield from _rewrite(job, ToolRun, lambda row: _cleared_run(row, mask, giver))
    yield from _rewrite(job, Rule, lambda row: {"text": mask.text(row.text)})
    yield from _rewrite(job, Summary, lambda row: _cleared_summary(row, mask))
    while True:
        with leases.fenced(job) as conversation:
            if not writer.remove_batch(conversation):
                break
        yield
    with leases.fenced(job) as conversation:
        if not call_off(job, conversation):
            queue.finish(job)
            _change_owner(conversation, job.principal, mask)
            done(conversation)


def _call_off_if_refused(job: Job, conversation: Conversation) -> bool:
    """Ends the job and the offer if the taker has left, or a hold has come, since it was accepted."""
    try:
        require_may_chat(job.principal_id)
        owner_changing.send(Conversation, conversation=conversation)
    except Refusal as refusal:
        queue.finish(job)
        _set_offer(conversation, None)
        index_afresh(conversation)
        Actor(job.principal).audit("conversation.offer_failed", conversation, code=refusal.code)
        return True
    return False


def _rewrite(job: Job, model: Any, cleared: Callable[[Any], dict[str, Any]]) -> steps.Steps:
    """Gives each of the conversation's rows the values that `cleared` returns for it."""
    all_rows: QuerySet[Any] = model.objects.filter(conversation_id=job.conversation_id)
    ids = list(all_rows.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        changed = []
        for row in all_rows.filter(pk__in=ids[start : start + BATCH]).iterator(5):
            if changes := {name: new for name, new in cleared(row).items() if getattr(row, name) != new}:
                changed.append((row, changes))
        with leases.fenced(job):
            for row, changes in changed:
                inventory.before_change(row, changes)
                all_rows.filter(pk=row.pk).update(**changes)
        yield


def _cleared_message(message: Message, mask: readers.Mask, keeps_project: bool) -> dict[str, Any]:
    shown = mask.row(message)
    texts = {name: getattr(shown, name) for name in ("content", "reasoning", "tool_calls")}
    # A provider's own fields hold copies of the text, and are of use to no other profile.
    fields = (
        message.provider_fields if mask.tool_data(message.provider_fields) == message.provider_fields else {}
    )
    cited = sources.own_only(message.sources, project_files=keeps_project)
    return texts | {"provider_fields": fields, "sources": cited}


def _cleared_run(run: ToolRun, mask: readers.Mask, giver: Principal) -> dict[str, Any]:
    shown = mask.row(run)
    return {
        "arguments": shown.arguments,
        "result": shown.result,
        "result_meta": {},
        "started_by": run.started_by or giver.id,
    }


def _cleared_summary(summary: Summary, mask: readers.Mask) -> dict[str, Any]:
    return {name: mask.tool_data(getattr(summary, name)) for name in ("text", "prompt", "facts", "gates")}


def _change_owner(conversation: Conversation, taker: Principal, mask: readers.Mask) -> None:
    giver = conversation.owner
    end_other_work(conversation)
    _sign(conversation, giver)
    unsent = Attachment.objects.filter(conversation=conversation, message=None)
    for attachment in unsent:
        inventory.before_delete(attachment)
    blobs.delete_references(unsent)
    masked = {name: mask.text(getattr(conversation, name)) for name in ("title", "system_prompt")}
    project = usable_projects(taker.id).filter(pk__in=[conversation.project_id]).first()
    inventory.before_change(conversation, masked | {"project_id": project.id if project else None})
    Mark.objects.filter(conversation=conversation).delete()
    sharing.shares_of(conversation).delete()
    settle(Kind.OFFERED, conversation)
    ratings.withdraw_sent(taker, conversation)

    conversation.owner, conversation.offered_to, conversation.acting_as = taker, None, None
    conversation.title, conversation.system_prompt = masked.values()
    conversation.profile = usable_profiles(taker.id).filter(
        pk__in=[conversation.profile_id]
    ).first() or default_profile(taker.id)
    conversation.project = project
    conversation.tool_servers = [str(server.id) for server in chosen_servers(conversation)]
    conversation.disabled_tools = {
        server: names
        for server, names in conversation.disabled_tools.items()
        if server in conversation.tool_servers
    }
    # The taker has not chosen to have their other chats searched from this one, or their sessions read.
    if conversation.memory == Conversation.Memory.PERSONAL:
        conversation.memory = Conversation.Memory.CONVERSATION
    conversation.session_tools = conversation.pinned = False
    conversation.loaded_tools, conversation.client, conversation.origin = [], "", ""
    session = session_named(taker.id, conversation.session_id)
    stays = bool(session and session.id == conversation.logical_session_id)
    conversation.known_session_ids = [conversation.session_id] if stays else []
    conversation.save()

    if conversation.session_id and not stays:
        detach(conversation)
    else:
        events.emit(conversation, "conversation.updated", conversation)
    index_afresh(conversation)
    sharing.recheck(conversation)
    owner_changed.send(Conversation, conversation=conversation)


def _sign(conversation: Conversation, giver: Principal) -> None:
    """Names the giver on their messages, which the model would otherwise take for the new owner's."""
    name = authors.name_of(giver)
    theirs = Message.objects.filter(conversation=conversation, author_id=giver.id, author_name="")
    if theirs.update(author_name=name, tokens=F("tokens") + estimate_text(authors.LABEL.format(name))):
        conversation.several_authors = True


def index_afresh(conversation: Conversation) -> None:
    """Has the conversation indexed afresh, in its owner's scope."""
    writer.remove_conversation(conversation)
    rows.insert(source := rows.source_of(conversation), writer.title_passages(conversation))
    if conversation.last_seq:
        backlog.add(source, 1, conversation.last_seq)


steps.register(JOB, _carry_out_offer)
