"""The only way from an id to a project. Missing and someone else's look the same."""

from uuid import UUID

from django.db import models
from django.db.models import Case, Count, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from chat.conversations import sharing
from chat.conversations.project_access import usable_projects
from chat.models import Project, ProjectFile, Share
from profiles.tenants.actor import Actor
from profiles.tenants.errors import forbidden, not_found
from profiles.tenants.scopes import Scope


class Right(models.TextChoices):
    """Each includes those before it."""

    USE = "read"
    EDIT = "write"
    MANAGE = "manage"


LACKING = {
    Right.EDIT: "This project is shared with you to use, not to edit.",
    Right.MANAGE: "Only its owner can share or delete this project.",
}


def projects_of(actor: Actor) -> QuerySet[Project]:
    """Those that the actor may use, each with `access`: their `Right` to it."""
    me = actor.principal.id
    edits = Q(pk__in=usable_projects(me, Share.Access.WRITE).values("pk"))
    access = Case(
        # Once its owner has left, whoever may edit it looks after it.
        When(Q(owner_id=me) | (edits & Q(owner__is_active=False)), then=Value(Right.MANAGE.value)),
        When(edits, then=Value(Right.EDIT.value)),
        default=Value(Right.USE.value),
    )
    return usable_projects(me).annotate(access=access)


def with_file_counts(projects: QuerySet[Project]) -> QuerySet[Project]:
    """Adds `files_ready`, `files_reading` and `files_failed`."""
    files = ProjectFile.objects.filter(project=OuterRef("pk")).values("project").annotate(count=Count("*"))
    return projects.annotate(
        **{
            f"files_{status}": Coalesce(Subquery(files.filter(status=status).values("count")), 0)
            for status in ProjectFile.Status.values
        }
    )


def access_project(*, actor: Actor, project_id: UUID, to: Right = Right.USE) -> Project:
    actor.require(Scope.CONVERSATIONS_READ if to == Right.USE else Scope.CONVERSATIONS_WRITE)
    for project in projects_of(actor).filter(pk=project_id):
        if Right.values.index(vars(project)["access"]) < Right.values.index(to):
            raise forbidden(LACKING[to])
        return project
    raise not_found("project")


def lock_project(*, actor: Actor, project_id: UUID, to: Right) -> Project:
    """The lock comes before the check, so that no change follows the revoking of its share."""
    lock(project_id)
    return access_project(actor=actor, project_id=project_id, to=to)


def lock(project_id: UUID) -> None:
    Project.objects.select_for_update(no_key=True).filter(pk=project_id).values("pk").first()


def audit_if_shared(actor: Actor, project: Project, action: str, **details: object) -> None:
    """Records a change that reaches other people's chats."""
    if sharing.shares_of(project).exists():
        actor.audit(action, project, reason="", **details)
