"""The job that imports a file. It counts each conversation as it stores it, and so can resume."""

import logging
from typing import IO

from django.utils import timezone

from archive.format.content import CONVERSATION
from archive.format.sources import Source
from archive.imports import unpacking, writing
from archive.imports.foreign import BadConversation, text
from archive.imports.manifest import ExportManifest
from archive.models import Import
from archive.moves.recovery import recover_conversation
from archive.moves.starting import start_archiving
from chat import runtime
from chat.jobs import leases, queue, steps
from chat.models import Conversation, Job
from chat.notifications.notify import Kind, notify
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

IMPORT, DISCARD_UPLOAD = "import", "discard_upload"
MOST_PROBLEMS = 200
MOST_ATTEMPTS = 5
"""With no progress between them. The conversation at hand may be what brings the worker down."""
UNKNOWN = (
    "No conversation was found. Give an export of ChatGPT, Claude, LibreChat, Open WebUI or xsession, "
    "as it was downloaded."
)
NOT_THE_FILES_FAULT = {"disk_full", "storage_error", "interrupted"}


def run_import(job: Job) -> steps.Steps:
    """Takes one step for each conversation. The upload goes last, so a crash leaves a row that names it."""
    record = Import.objects.select_related("owner").get(pk=job.subject_id)
    if record.status == Import.Status.RUNNING:
        importer = _Importer(job, record)
        try:
            yield from importer.steps()
            failure = None if record.imported + record.skipped or importer.ours else UNKNOWN
        except Refusal as refusal:
            failure = refusal.message
        with leases.held(job):
            _end(record, failure)
    yield from discard_upload(job)


def discard_upload(job: Job) -> steps.Steps:
    ended = Import.objects.filter(pk=job.subject_id)
    if name := ended.get().file:
        storage.delete(name)
    with leases.held(job):
        ended.update(file="")
        queue.finish(job)
    yield


def _abandon(job: Job, conversation: None) -> None:
    record = Import.objects.select_related("owner").get(pk=job.subject_id)
    if record.status == Import.Status.RUNNING:
        _end(record, "The server failed again and again at the same place in the file. Its log says why.")
    queue.enqueue_for(record.owner, kind=DISCARD_UPLOAD, subject_id=record.id)


def _end(record: Import, failure: str | None) -> None:
    only_problems = not record.imported and record.problems and record.skipped == len(record.problems)
    record.status = Import.Status.FAILED if failure or only_problems else Import.Status.COMPLETED
    if failure:
        record.problems = [*record.problems, {"conversation": None, "message": failure}]
    record.progress, record.ended_at = 1, timezone.now()
    record.save(update_fields=["status", "problems", "progress", "ended_at"])
    if record.status == Import.Status.FAILED:
        notify(Kind.JOB_FAILED, to=[record.owner_id], about=record, job=IMPORT, retrying=False)
    Actor(record.owner).audit(
        "import.ended", record, status=record.status, imported=record.imported, skipped=record.skipped
    )


class _Importer:
    def __init__(self, job: Job, record: Import) -> None:
        self._job, self._record, self._manifest = job, record, ExportManifest(record)
        self.ours = False
        """The file is one of our own exports, which may rightly hold no conversation."""

    def steps(self) -> steps.Steps:
        with _open_upload(self._record) as file:
            self._unpacker, done = unpacking.Unpacker(file), self._record.imported + self._record.skipped
            for item in self._unpacker:
                yield
                if isinstance(item, unpacking.Manifest):
                    self._manifest, self.ours = ExportManifest(self._record, item), True
                    self._manifest.store()
                    for name, message in self._manifest.problems:
                        self._save(problems=self._with_problem(name, message))
                elif done:
                    done -= 1
                else:
                    self._take(item)

    def _take(self, item: unpacking.Theirs | unpacking.Ours | unpacking.Unreadable) -> None:
        if isinstance(item, unpacking.Unreadable):
            return self._skip(item.name, item.message)
        name = item.name if isinstance(item, unpacking.Ours) else unpacking.title_of(item.item)
        try:
            if isinstance(item, unpacking.Ours):
                new = self._recover(item)
            else:
                new = writing.store(self._record.owner, item.read(item.item), self._arrived)
        except Refusal as refusal:
            if refusal.code in NOT_THE_FILES_FAULT:
                raise
            return self._skip(name, refusal.message)
        except BadConversation as error:
            return self._skip(name, str(error))
        except (TypeError, AttributeError, KeyError, RecursionError) as error:
            logger.warning(
                "Import %s met a shape that it does not know: %s", self._record.id, type(error).__name__
            )
            return self._skip(name, "It is not shaped as this product's exports are.")
        return None if new else self._skip()

    def _recover(self, item: unpacking.Ours) -> bool:
        entry = self._manifest.entry_of(item.name)
        owner, identity, count = self._manifest.owner_of(entry), None, 0
        for section, values in (source := Source(item.file)):
            identity = (values["id"], values.get("head_id")) if section is CONVERSATION else identity
            count += section is not CONVERSATION and not section.stays
        origin = writing.origin_of(identity, count)
        # Of a whole export, what its owner still has is no news. A single file is asked for, as a copy.
        kept = entry and identity and writing.is_here(owner, pk=identity[0])
        if kept or writing.is_here(owner, origin=origin):
            return False

        def arrived(conversation: Conversation) -> None:
            conversation.origin = origin
            conversation.project = conversation.project or self._manifest.project_of(entry)
            conversation.save(update_fields=["origin", "project"])
            self._arrived(conversation)
            for notice in source.notices:
                self._save(problems=self._with_problem(conversation.title, notice))
            if entry.get("archived") is True:
                archive = start_archiving(conversation, Actor(owner).who, None)
                Actor(owner).audit("conversation.archive_requested", conversation, archive=archive.id)

        recover_conversation(
            actor=Actor(owner), file=item.file, who=Actor(self._record.owner).who, arrived=arrived
        )
        return True

    def _arrived(self, conversation: Conversation) -> None:
        self._count(imported=self._record.imported + 1)

    def _skip(self, name: str = "", message: str = "") -> None:
        """Counts a conversation as skipped. With no message, it is one that was here already."""
        problems = self._with_problem(name, message) if message else self._record.problems
        self._count(skipped=self._record.skipped + 1, problems=problems)

    def _with_problem(self, name: str, message: str) -> list[dict[str, str]]:
        problem = {"conversation": text(name)[:200] or "Untitled", "message": message}
        return [*self._record.problems, problem][:MOST_PROBLEMS]

    def _count(self, **changes: object) -> None:
        with leases.held(self._job):
            self._save(progress=min(round(self._unpacker.progress(), 3), 0.999), **changes)
            # It has got further, so what cut it short before no longer counts against it.
            Job.objects.filter(pk=self._job.pk).update(attempts=1, failures=0)

    def _save(self, **changes: object) -> None:
        with leases.held(self._job):
            Import.objects.filter(pk=self._record.pk).update(**changes)
        vars(self._record).update(changes)


def _open_upload(record: Import) -> IO[bytes]:
    try:
        return storage.open_file(record.file)
    except storage.Missing:
        raise Refusal("upload_missing", "The uploaded file is no longer there. Upload it again.") from None


steps.register(
    IMPORT,
    run_import,
    threads=runtime.Threads("imports", 2),
    abandon=_abandon,
    attempts=MOST_ATTEMPTS,
    per_principal=lambda: 1,
)
steps.register(DISCARD_UPLOAD, discard_upload)
