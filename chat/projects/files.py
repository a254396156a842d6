"""Adding, replacing and removing a project's files. `reading.py` reads those that had to wait."""

from collections.abc import Sequence
from typing import IO
from unicodedata import normalize
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from chat.conversations import inventory
from chat.documents import indexing
from chat.files import blobs, extraction, uploads
from chat.files.extraction import Extracted
from chat.jobs import queue
from chat.models import Attachment, Job, Project, ProjectFile
from chat.projects.access import Right, access_project, audit_if_shared, lock_project
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid, not_found

Status = ProjectFile.Status

MOST_FILES = 2000
JOB = "read_project_files"
QUICK_BYTES, QUICK_SECONDS = 1024 * 1024, 3
"""A file within both is read during its upload."""
COLLECTED_AT_ONCE = 20
NO_PICTURES = "A project holds documents. Attach an image to a message."


def files_of(project: Project) -> QuerySet[ProjectFile]:
    return ProjectFile.objects.filter(project=project)


def access_file(*, actor: Actor, project_id: UUID, file_id: UUID) -> ProjectFile:
    return _file(access_project(actor=actor, project_id=project_id), file_id)


def _file(project: Project, file_id: UUID) -> ProjectFile:
    for file in files_of(project).filter(pk=file_id):
        return file
    raise not_found("file")


def require_text(file: ProjectFile) -> ProjectFile:
    if file.status == Status.READING:
        raise Refusal("file_not_read", f"{file.name} is still being read.", status=409)
    if file.status == Status.FAILED:
        raise Refusal("file_not_read", file.error, status=409)
    return file


def add_file(
    *,
    actor: Actor,
    project_id: UUID,
    name: str,
    file: IO[bytes],
    wait: bool = True,
    replaces: UUID | None = None,
) -> ProjectFile:
    """Stores a document. Once it is read, it takes the place of `replaces` and of any with its name."""
    name = extraction.tidy_name(name)
    size = extraction.check_size(name, file)
    found = None
    # A picture is known by its first bytes, so its refusal never has to wait for the job.
    if (wait and size <= QUICK_BYTES) or extraction.may_be_picture(file):
        found = extraction.extract_within(name, file, seconds=QUICK_SECONDS)
    if found and found.kind != Attachment.Kind.DOCUMENT:
        raise invalid("file", NO_PICTURES)
    content = found or Extracted(name, Attachment.Kind.DOCUMENT, "", "")
    with uploads.store(actor.tenant_id, content, file) as received, transaction.atomic():
        project = lock_project(actor=actor, project_id=project_id, to=Right.EDIT)
        added = ProjectFile(
            tenant_id=actor.tenant_id,
            project=project,
            name=name,
            status=Status.READY if found else Status.READING,
            uploader=actor.principal,
            awaited=wait,
            replaces=replaces and _file(project, replaces).id,
            media_type=received.media_type,
            characters=received.characters,
            warnings=received.warnings,
            original=received.original.blob,
            extracted=received.extracted.blob,
        )
        _make_room(project, added)
        blobs.take([received.original, received.extracted])
        adopt(project, [added])
        audit_if_shared(actor, project, "project.file_added", file=added.id)
        return added


def _make_room(project: Project, added: ProjectFile) -> None:
    """Drops the earlier attempts at this file. A version that was read stays until the new one is."""
    attempts = _versions_of(added).exclude(status=Status.READY)
    # Replacing a failed replacement still means the file that it was to replace.
    inherited = attempts.exclude(replaces=None).values_list("replaces", flat=True).first()
    _remove(attempts)
    if inherited and not files_of(project).filter(pk__in=[added.replaces]).exists():
        added.replaces = inherited
    others = files_of(project).exclude(pk__in=_versions_of(added).values("pk"))
    if others.values("name").distinct().count() >= MOST_FILES:
        raise invalid("file", f"A project holds at most {MOST_FILES:,} files. Remove one first.")


def _versions_of(file: ProjectFile) -> QuerySet[ProjectFile]:
    # macOS saves an accent apart from its letter, and other systems save them as one.
    same = Q(name__in={file.name, normalize("NFC", file.name), normalize("NFD", file.name)})
    if file.replaces:
        same |= Q(pk=file.replaces) | Q(replaces=file.replaces, status__in=[Status.READING, Status.FAILED])
    return ProjectFile.objects.filter(same, project_id=file.project_id).exclude(pk=file.pk)


def adopt(project: Project, files: Sequence[ProjectFile]) -> None:
    """Stores new rows, and has those read that are not. The caller has locked the project, or made it."""
    ProjectFile.objects.bulk_create(files)
    for file in files:
        if file.status == Status.READY:
            publish(file)
    waiting = any(file.status == Status.READING for file in files)
    if waiting and not Job.objects.filter(kind=JOB, subject_id=project.id).exists():
        queue.enqueue_for(project.owner, kind=JOB, subject_id=project.id)


def publish(file: ProjectFile) -> None:
    """Puts a file that has been read in the place of its earlier versions, and has it indexed."""
    _remove(_versions_of(file).filter(status=Status.READY, created_at__lte=file.created_at))
    indexing.add_project_file(file)


@transaction.atomic
def remove_file(*, actor: Actor, project_id: UUID, file_id: UUID) -> None:
    project = lock_project(actor=actor, project_id=project_id, to=Right.EDIT)
    _remove(files_of(project).filter(pk=_file(project, file_id).pk))
    audit_if_shared(actor, project, "project.file_removed", file=file_id)


def _remove(files: QuerySet[ProjectFile]) -> None:
    if found := list(files):
        for file in found:
            inventory.before_delete(file)
        delete_files(files)


def delete_files(files: QuerySet[ProjectFile]) -> None:
    """Deletes the rows. The bytes of many are left to the next collection, so that the request is short."""
    indexing.forget_project_files(files)
    if files.count() > COLLECTED_AT_ONCE:
        files.delete()
    else:
        blobs.delete_references(files)


def open_original(file: ProjectFile) -> tuple[str, IO[bytes]]:
    """Opens the file as it was uploaded, or its text if no more was kept, and returns its name too."""
    if file.original is None:
        return f"{file.name.removesuffix('.txt')}.txt", blobs.open_blob(file.extracted, file.name)
    return file.name, blobs.open_blob(file.original, file.name)
