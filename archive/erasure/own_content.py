"""Deleting what a member owns, and the files and reports that they added to other people's."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from archive.erasure import scope
from archive.erasure.run import Run, pause
from archive.models import Import, Omission
from archive.moves import purging
from chat.conversations import inventory
from chat.documents import indexing
from chat.files import blobs
from chat.jobs import queue
from chat.jobs.steps import Steps
from chat.models import Conversation, Job, LogicalSession, Project, ProjectFile
from chat.sessions.services import remove_session
from chat.stream.hub import recheck_session, recheck_sockets
from profiles import storage
from profiles.tenants.actor import Actor

BATCH = 50
CONTAINERS = (Project, LogicalSession)
"""They go after the rest, so that no deletion cascades to a great many rows or past a stored file."""


def is_left(member_id: UUID) -> bool:
    return any(inventory.owned_by(model, member_id).exists() for model in inventory.CONTENT)


def remove(run: Run) -> Steps:
    # An import that is still running would bring more.
    yield from _remove_rows(run, Omission)
    yield from _remove_imports(run)
    conversations = inventory.owned_by(Conversation, run.member_id)
    for id in list(conversations.values_list("pk", flat=True)):
        _delete_conversation(run, id)
        yield
    while conversations.filter(status=Conversation.Status.DELETING).exists():
        yield from pause()
    for model in sorted(scope.kinds_outside_conversations(), key=CONTAINERS.__contains__):
        yield from _remove_rows(run, model)
    yield from _clear_progress(run)


def _delete_conversation(run: Run, id: UUID) -> None:
    with run.removing(id) as conversation:
        if not conversation or conversation.status == Conversation.Status.DELETING:
            return
        if conversation.owner_id != run.member_id:
            return  # A hand-over has ended meanwhile.
        _end(Job.objects.filter(conversation=conversation))
        recheck_sockets(conversation.id)
        Actor(run.job.principal).audit(
            "conversation.deleted", conversation, messages=conversation.last_seq, erasure=run.erasure.id
        )
        purging.start(conversation)


def _remove_imports(run: Run) -> Steps:
    """Deletes their uploads while the rows still name them."""
    for record in list(scope.rows_of(Import, run.member_id)):
        with run.removing():
            _end(Job.objects.filter(subject_id=record.pk))
        yield
        if record.file:
            storage.delete(record.file)
    yield from _remove_rows(run, Import)


def _remove_rows(run: Run, model: Any) -> Steps:
    size = 1 if model in CONTAINERS else BATCH
    while ids := list(scope.rows_of(model, run.member_id).values_list("pk", flat=True)[:size]):
        batch = model.objects.filter(pk__in=ids)
        with run.removing():
            _end(Job.objects.filter(subject_id__in=ids, conversation=None))
            if model is ProjectFile:
                indexing.forget_project_files(batch)
            if model is LogicalSession:
                for session in batch:
                    remove_session(session)
            blobs.delete_references(batch)
        yield


def _clear_progress(run: Run) -> Steps:
    """Empties the `progress` of other people's sessions, where the member was the last to write it."""
    for id in list(scope.sessions_with_their_progress(run.member_id).values_list("pk", flat=True)):
        with run.removing():
            session = LogicalSession.objects.filter(pk=id).select_for_update().first()
            if session and scope.wrote_progress_last(run.member_id, str(id)):
                session.progress = {}
                session.save(update_fields=["progress"])
                for copies in scope.copies_of([session.pk]):
                    blobs.delete_references(copies)
                recheck_session(session.pk)
        yield


def _end(jobs: QuerySet[Job]) -> None:
    for job in jobs:
        queue.request_stop(job)
        queue.finish(job)
