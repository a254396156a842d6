"""A project gives its owner's conversations a common system prompt, standing rules and files."""

from collections.abc import Mapping
from typing import IO, Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.conversations import inventory
from chat.conversations.ledger import check_size
from chat.files import blobs, uploads
from chat.models import Attachment, Project, ProjectFile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid, not_found
from profiles.tenants.scopes import Scope

MOST_FILES = 20


def own_projects(actor: Actor) -> QuerySet[Project]:
    return Project.objects.filter(owner=actor.principal)


def access_project(*, actor: Actor, project_id: UUID, to_edit: bool = False) -> Project:
    actor.require(Scope.CONVERSATIONS_WRITE if to_edit else Scope.CONVERSATIONS_READ)
    for project in own_projects(actor).filter(pk=project_id):
        return project
    raise not_found("project")


@transaction.atomic
def save_project(*, actor: Actor, project_id: UUID | None, values: Mapping[str, Any]) -> Project:
    actor.require(Scope.CONVERSATIONS_WRITE)
    project = Project(tenant_id=actor.tenant_id, owner=actor.principal)
    if project_id:
        project = access_project(actor=actor, project_id=project_id, to_edit=True)
    check_size(values.get("system_prompt", ""), what="system prompt", code="system_prompt_too_large")
    inventory.before_change(project, values)
    for name, value in values.items():
        setattr(project, name, value)
    project.save()
    return project


@transaction.atomic
def delete_project(*, actor: Actor, project_id: UUID) -> None:
    """Deletes a project and its files. Its conversations are kept, outside any project."""
    project = access_project(actor=actor, project_id=project_id, to_edit=True)
    inventory.before_delete(project)
    actor.audit("project.deleted", project)
    blobs.delete_references(files_of(project))
    project.delete()


def files_of(project: Project) -> QuerySet[ProjectFile]:
    return ProjectFile.objects.filter(project=project)


def access_file(*, actor: Actor, project_id: UUID, file_id: UUID) -> ProjectFile:
    for file in files_of(access_project(actor=actor, project_id=project_id)).filter(pk=file_id):
        return file
    raise not_found("file")


def add_file(*, actor: Actor, project_id: UUID, name: str, file: IO[bytes]) -> ProjectFile:
    """Reads and stores a document, in place of any that has its name."""
    with uploads.receive(tenant_id=actor.tenant_id, name=name, file=file) as received, transaction.atomic():
        if received.kind != Attachment.Kind.DOCUMENT:
            raise invalid("file", "A project holds documents. Attach an image to a message.")
        project = access_project(actor=actor, project_id=project_id, to_edit=True)
        _delete_files(files_of(project).filter(name=received.name))
        if files_of(project).count() >= MOST_FILES:
            raise invalid("file", f"A project holds at most {MOST_FILES} files. Remove one first.")
        blobs.take([received.original, received.extracted])
        return ProjectFile.objects.create(
            tenant_id=actor.tenant_id,
            project=project,
            name=received.name,
            characters=received.characters,
            warnings=received.warnings,
            original=received.original.blob,
            extracted=received.extracted.blob,
        )


@transaction.atomic
def remove_file(*, actor: Actor, project_id: UUID, file_id: UUID) -> None:
    project = access_project(actor=actor, project_id=project_id, to_edit=True)
    if not _delete_files(files_of(project).filter(pk=file_id)):
        raise not_found("file")


def _delete_files(files: QuerySet[ProjectFile]) -> int:
    for file in files:
        inventory.before_delete(file)
    return blobs.delete_references(files)
