"""What a request, and its user, are told of a project that is not there in full."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from chat.conversations.project_access import project_of
from chat.core.budget import Budget
from chat.files.for_model import project_note
from chat.models import Conversation, Project, ProjectFile
from profiles.tenants import prepared

UNAVAILABLE = {
    "code": "project_unavailable",
    "message": "This chat's project is not shared with you, so its instructions and files were not used.",
}
STILL_READING = {
    "code": "files_not_read",
    "message": "Some of the project's files are still being read, and were not used.",
}
UNREAD_NOTE = (
    "Some of the project's files {}, so you do not have them. If an answer may lie in those, say so."
)
WHY_UNREAD = {
    ProjectFile.Status.READING: "are still being read",
    ProjectFile.Status.FAILED: "could not be read",
}


@dataclass(frozen=True)
class ProjectNotes:
    project: Project | None = None
    """None if the conversation has none that it may use."""
    has_files: bool = False
    notes: tuple[str, ...] = ()
    notices: tuple[dict[str, str], ...] = ()


def project_notes(conversation: Conversation, budget: Budget) -> ProjectNotes:
    if (project := project_of(conversation)) is None:
        return ProjectNotes(notices=(UNAVAILABLE,) if conversation.project_id else ())
    files = project_note(conversation, budget)
    unread = [status for status in WHY_UNREAD if _one_with(project.id, status.value)]
    missing = unread and UNREAD_NOTE.format(" or ".join(WHY_UNREAD[status] for status in unread))
    notices = (STILL_READING,) if ProjectFile.Status.READING in unread else ()
    return ProjectNotes(project, bool(files), tuple(note for note in (files, missing) if note), notices)


@prepared.select
def _one_with(project_id: UUID, status: str) -> QuerySet[ProjectFile, tuple[UUID]]:
    return ProjectFile.objects.filter(project_id=project_id, status=status).values_list("pk")[:1]
