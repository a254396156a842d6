"""Who may use, edit and manage a project. It is asked at each use, so revoking a share acts at once."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from chat.conversations import sharing
from chat.models import Conversation, Project, Share
from profiles.tenants import prepared
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Role


def usable_projects(principal_id: UUID, access: Share.Access = Share.Access.READ) -> QuerySet[Project]:
    """The projects that the principal may chat in and read or, with `WRITE`, edit.

    One that is shared stays so when its owner leaves. Admins then have it too, so that it is never stranded.
    """
    admin = Principal.objects.filter(pk=principal_id, role__in=[Role.OWNER, Role.ADMIN])
    inherited = Q(Exists(admin), Exists(Share.objects.filter(project=OuterRef("pk"))), owner__is_active=False)
    return Project.objects.filter(
        Q(owner_id=principal_id) | sharing.shared_with(principal_id, Project, access) | inherited
    )


@prepared.select
def _usable(principal_id: UUID, project_id: UUID) -> QuerySet[Project]:
    return usable_projects(principal_id).filter(pk=project_id)


def project_of(conversation: Conversation) -> Project | None:
    """The conversation's project, while both its owner and whoever acts may use that."""
    if conversation.project_id is None:
        return None
    people = {conversation.owner_id, conversation.acting_id}
    found = [_usable(person, conversation.project_id) for person in people]
    return found[0][0] if all(found) else None
