"""Asking for a conversation to be archived or restored, which a job then does, and for its file.

Without a `reason` the actor acts as the owner. With one, an admin acts on anyone's in the tenant.
"""

from typing import IO
from uuid import UUID

from django.db import transaction

from archive.access import access_archive, lock_archive_for, lock_for
from archive.holds.deletion_requests import tell_of_outcome
from archive.models import Archive
from archive.moves.fetching import fetch
from archive.moves.starting import start_archiving, start_restoring
from chat.models.locks import lock_conversation
from profiles.audit.log import Who
from profiles.services import usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found

POLICY = Who(None, "retention policy")


@transaction.atomic
def archive_conversation(*, actor: Actor, conversation_id: UUID, reason: str | None = None) -> Archive:
    conversation = lock_for(actor=actor, conversation_id=conversation_id, reason=reason)
    archive = start_archiving(conversation, actor.who, reason)
    actor.audit("conversation.archive_requested", conversation, reason=archive.reason, archive=archive.id)
    return archive


@transaction.atomic
def archive_by_policy(*, conversation_id: UUID, reason: str) -> Archive:
    """Starts archiving for the schedule, in the tenant's scope. A busy conversation is refused."""
    conversation = lock_conversation(conversation_id)
    if conversation is None:
        raise not_found("conversation")
    return start_archiving(conversation, POLICY, reason)


@transaction.atomic
def restore_archive(
    *, actor: Actor, archive_id: UUID, profile_id: UUID | None = None, reason: str | None = None
) -> Archive:
    """Starts a restore. `profile_id` replaces the conversation's profile, which may be gone by now."""
    archive = lock_archive_for(actor=actor, archive_id=archive_id, reason=reason)
    conversation = archive.conversation
    if profile_id and not usable_profiles(conversation.owner_id).filter(pk=profile_id).exists():
        raise invalid("profile", "No such profile.")
    archive.require_stored()
    conversation.profile_id = profile_id or conversation.profile_id
    tell_of_outcome(actor, conversation, "restored")
    start_restoring(archive, actor.who, reason)
    actor.audit("conversation.restore_requested", conversation, reason=archive.reason, archive=archive.id)
    return archive


def download_archive(*, actor: Actor, archive_id: UUID) -> tuple[Archive, IO[bytes]]:
    """Opens the archive's file once its checksum has been checked. The caller closes it."""
    archive = access_archive(actor=actor, archive_id=archive_id)
    archive.require_stored()
    file = fetch(archive)
    actor.audit("conversation.exported", archive.conversation, format="archive", archive=archive.id)
    return archive, file
