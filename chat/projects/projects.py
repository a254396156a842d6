"""Making, changing, sharing and deleting a project."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.conversations import inventory, sharing
from chat.conversations.ledger import check_size
from chat.conversations.refused_deletions import audited_if_blocked
from chat.models import Project, Share
from chat.projects import defaults, files
from chat.projects.access import Right, access_project, audit_if_shared, lock_project
from profiles.tenants.actor import Actor
from profiles.tenants.scopes import Scope


@transaction.atomic
def save_project(*, actor: Actor, project_id: UUID | None, values: Mapping[str, Any]) -> Project:
    actor.require(Scope.CONVERSATIONS_WRITE)
    project = Project(tenant_id=actor.tenant_id, owner=actor.principal)
    if project_id:
        project = lock_project(actor=actor, project_id=project_id, to=Right.EDIT)
    check_size(values.get("system_prompt", ""), what="system prompt", code="system_prompt_too_large")
    defaults.check_choice(actor, project, values)
    inventory.before_change(project, values)
    changed = [name for name, value in values.items() if getattr(project, name) != value]
    for name in changed:
        setattr(project, name, values[name])
    project.save()
    if changed:
        fields = [name.removesuffix("_id") for name in changed]
        audit_if_shared(actor, project, "project.changed", fields=fields)
    return project


def delete_project(*, actor: Actor, project_id: UUID) -> None:
    """Deletes a project and its files. Its conversations are kept, outside any project."""
    with audited_if_blocked(actor, "project.deletion_blocked"):
        project = lock_project(actor=actor, project_id=project_id, to=Right.MANAGE)
        inventory.before_delete(project)
        files.delete_files(files.files_of(project))
        Project.objects.filter(pk=project.pk).delete()
        actor.audit("project.deleted", project)


def shares_of_project(*, actor: Actor, project_id: UUID) -> QuerySet[Share]:
    """Its users may see who else has it, and so whose instructions they follow."""
    return sharing.shares_of(access_project(actor=actor, project_id=project_id))


@transaction.atomic
def share_project(*, actor: Actor, project_id: UUID, **share: Any) -> Share:
    project = lock_project(actor=actor, project_id=project_id, to=Right.MANAGE)
    return sharing.grant(actor=actor, target=project, **share)


@transaction.atomic
def unshare_project(*, actor: Actor, project_id: UUID, share_id: UUID) -> None:
    """Revokes a share. The chats made under it stay their owners', and go on without the project."""
    project = lock_project(actor=actor, project_id=project_id, to=Right.MANAGE)
    sharing.revoke(actor=actor, target=project, share_id=share_id)
