"""Removing a member's credentials, settings, name and address. Their principal stays, as a bare id."""

from typing import Any
from uuid import UUID

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet

from archive.models import Archive
from chat.jobs.steps import Steps
from chat.models import (
    Conversation,
    Job,
    Mail,
    MailChoice,
    MemorySettings,
    Notification,
    Quota,
    Share,
    ToolLink,
    ToolServer,
    Webhook,
)
from chat.tools.servers import remove_server
from profiles.audit.log import Who
from profiles.identity.models import Subject
from profiles.identity.oauth import grants
from profiles.models import Profile
from profiles.scim.models import ScimUser
from profiles.tenants import members, revocation
from profiles.tenants.models import Grant, GroupMember, Invitation, Principal, Sponsorship, Token, User

ERASED_NAME = "Erased member"
SETTINGS: dict[Any, str] = {
    Token: "principal",
    Grant: "principal",
    Subject: "principal",
    ScimUser: "principal",
    ToolLink: "principal",
    ToolServer: "owner",
    MemorySettings: "principal",
    Profile: "owner",
    Share: "principal",
    GroupMember: "principal",
    Notification: "recipient",
    MailChoice: "member",
    Webhook: "member",
}
"""What goes besides their content, in an order that deletes, and the column that names the member."""


def settings_of(model: Any, member_id: UUID) -> QuerySet[Any]:
    found: QuerySet[Any] = model.objects.filter(**{SETTINGS[model]: member_id})
    return found


def close(member: Principal, *, who: Who) -> UUID | None:
    """Ends the member's access, and parts the principal from the person. Returns a deleted account's id.

    It comes first, so that someone who is invited again at once gets a principal that is not being erased.
    """
    user = User.objects.select_for_update().get(pk=str(member.user_id))
    members.deactivate(member)
    for grant in Grant.objects.filter(principal=member):
        grants.end(grant, who=who)
    revocation.revoke_all(member, who=who)
    Subject.objects.filter(principal=member).delete()
    Sponsorship.objects.filter(member=member).update(replaced_password="")
    Invitation.objects.filter(email=user.email).delete()
    mails = Mail.objects.filter(address=user.email)
    Job.objects.filter(subject_id__in=mails.values("pk")).delete()
    mails.delete()
    stays = user.is_operator or members.belongs_elsewhere(member)
    member.user, member.service_name = None, f"{ERASED_NAME} {member.id.hex[:8]}"
    member.entered_at = member.awaiting_link_since = None
    member.save()
    if stays:
        return None
    User.objects.filter(pk=user.pk).delete()
    return user.pk


def remove_settings(member_id: UUID) -> Steps:
    for server in list(settings_of(ToolServer, member_id)):
        with transaction.atomic():
            remove_server(server)
        yield
    for model in SETTINGS:
        with transaction.atomic():
            settings_of(model, member_id).delete()
        yield
    with transaction.atomic():
        Conversation.objects.filter(offered_to=member_id).update(offered_to=None)
        Quota.objects.filter(subject=str(member_id)).delete()
        # An archive of someone else's names the admin, or the earlier owner, who had it moved.
        Archive.objects.filter(requester_id=member_id).update(requester=ERASED_NAME, requester_address="")


def remove_browser_sessions(account_id: UUID) -> Steps:
    """A session keeps the address with which it signed in, and has no column for its account."""
    after = ""
    while batch := list(Session.objects.filter(pk__gt=after).order_by("pk")[:500]):
        if theirs := [each.pk for each in batch if each.get_decoded().get(SESSION_KEY) == str(account_id)]:
            Session.objects.filter(pk__in=theirs).delete()
        after = batch[-1].pk
        yield
