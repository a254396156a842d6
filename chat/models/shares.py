from django.db import models
from django.db.models import Q

from chat.models.conversations import Conversation
from chat.models.projects import Project
from chat.models.sessions import LogicalSession
from profiles.tenants.models import Group, Principal, PublicRow

WHOLE_TENANT = Q(principal=None, group=None)


class Share(PublicRow):
    """Access to one conversation, session or project, for a principal, a group or else the tenant."""

    class Access(models.TextChoices):
        READ = "read"
        WRITE = "write"

    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="+")
    session = models.ForeignKey(LogicalSession, models.CASCADE, null=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    principal = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+")
    # Never SET_NULL, which would open the object to the whole tenant.
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")
    access = models.CharField(max_length=8, choices=Access, default=Access.READ)
    # Of a session's share: it gives the same access to the creator's conversations in that session.
    conversations = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(conversation__isnull=False, session=None, project=None)
                | Q(conversation=None, session__isnull=False, project=None)
                | Q(conversation=None, session=None, project__isnull=False),
                name="share_has_one_object",
            ),
            models.CheckConstraint(condition=Q(principal=None) | Q(group=None), name="share_has_one_grantee"),
            models.UniqueConstraint(fields=["conversation", "group"], name="one_group_share"),
            models.UniqueConstraint(fields=["session", "group"], name="one_group_session_share"),
            models.UniqueConstraint(fields=["project", "group"], name="one_group_project_share"),
            models.UniqueConstraint(fields=["conversation", "principal"], name="one_share"),
            models.UniqueConstraint(fields=["conversation"], condition=WHOLE_TENANT, name="one_tenant_share"),
            models.UniqueConstraint(fields=["session", "principal"], name="one_session_share"),
            models.UniqueConstraint(
                fields=["session"], condition=WHOLE_TENANT, name="one_tenant_session_share"
            ),
            models.UniqueConstraint(fields=["project", "principal"], name="one_project_share"),
            models.UniqueConstraint(
                fields=["project"], condition=WHOLE_TENANT, name="one_tenant_project_share"
            ),
        ]
