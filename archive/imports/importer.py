"""The job that imports a file. It adds each item to the account as it stores it, and so can resume."""

import logging
import time
from contextlib import ExitStack, suppress
from typing import IO
from uuid import UUID

from django.utils import timezone

from archive.imports import earlier, our_conversations, their_conversations, unpacking
from archive.imports.account import Entry, Omitted, add_entry
from archive.imports.foreign import BadConversation
from archive.imports.formats import SUPPORTED
from archive.imports.manifest import ExportManifest
from archive.models import Import, Omission
from archive.moves import rows
from chat import runtime
from chat.jobs import leases, queue, steps
from chat.models import Job
from chat.notifications.notify import Kind, notify
from chat.usage import storage_cap
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

IMPORT, DISCARD_UPLOAD = "import", "discard_upload"
MOST_ATTEMPTS = 5
"""With no progress between them. The conversation at hand may be what brings the worker down."""
BUSY_SECONDS = 30
"""How long an import waits for a conversation in which an answer is being written."""
UNKNOWN = (
    f"No conversation was found: this file's format is not supported. Give an export of {SUPPORTED}, "
    "as it was downloaded."
)
STAYS_ARCHIVED = "It has grown, but is archived. Restore it, and import the file again."
NOT_THE_FILES_FAULT = {"disk_full", "storage_error", "interrupted", storage_cap.FULL}
ODD_SHAPE = (TypeError, AttributeError, KeyError, RecursionError)


def run_import(job: Job) -> steps.Steps:
    """Takes one step for each conversation. The upload goes last, so a crash leaves a row that names it."""
    record = Import.objects.select_related("owner").get(pk=job.subject_id)
    if record.status == Import.Status.RUNNING:
        failure = None
        try:
            with ExitStack() as held:
                if not (file := held.enter_context(_open_upload(record))).read(1):
                    raise Refusal("import_empty", "No conversation was found: the file is empty.")
                unpacker = unpacking.Unpacker(file, held)
                yield from _Importer(job, record, unpacker).run()
        except Refusal as refusal:
            failure = refusal.message
        with leases.held(job):
            record.refresh_from_db()
            _end(record, failure)
    yield from discard_upload(job)


def upload_name(tenant_id: UUID, import_id: UUID) -> str:
    return f"{tenant_id}/{import_id}.import"


def discard_upload(job: Job) -> steps.Steps:
    """Deletes the file of an import that has ended, or that a crash kept from getting its row."""
    storage.delete(upload_name(job.tenant_id, job.subject_id))
    with leases.held(job):
        Import.objects.filter(pk=job.subject_id).update(file="")
        queue.finish(job)
    yield


def _abandon(job: Job, conversation: None) -> None:
    record = Import.objects.select_related("owner").get(pk=job.subject_id)
    if record.status == Import.Status.RUNNING:
        _end(record, "The server failed again and again at the same place in the file. Its log says why.")
    queue.enqueue_for(record.owner, kind=DISCARD_UPLOAD, subject_id=record.id)


def _end(record: Import, failure: str | None) -> None:
    problems = len(record.problems) + record.omitted.get(Omission.Kind.PROBLEM, 0)
    only_problems = not (record.imported or record.arrived) and problems and record.skipped == problems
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
    def __init__(self, job: Job, record: Import, unpacker: unpacking.Unpacker) -> None:
        self._job, self._record, self._unpacker, self._members = job, record, unpacker, unpacker.members
        self._manifest = ExportManifest(record, self._members)

    def run(self) -> steps.Steps:
        seen = 0
        for seen, item in enumerate(self._unpacker, 1):
            yield
            if isinstance(item, unpacking.Manifest):
                # Also on resuming, since it finds each conversation's project. It stores nothing twice.
                self._manifest = ExportManifest(self._record, self._members, item)
                entry = self._manifest.store()
                if seen > self._record.position:
                    self._add(entry)
            elif seen > self._record.position:
                yield from self._take(item)
            elif isinstance(item, unpacking.Theirs) and self._members.all:
                with suppress(BadConversation, *ODD_SHAPE):
                    their_conversations.files_held(item.read(item.item), self._members)
        if not seen:
            raise Refusal("import_unsupported", UNKNOWN)
        unused = [Omitted(Omission.Kind.FILE_UNUSED, name) for name in self._members.unused()]
        for place, batch in enumerate(rows.grouped((each, 0) for each in unused), seen + 1):
            if place > self._record.position:
                self._add(Entry(omitted=batch))
                yield

    def _take(self, item: unpacking.Item) -> steps.Steps:
        """Stores an item, or says in the account why not."""
        try:
            yield from self._store_when_free(item)
        except Refusal as refusal:
            if refusal.code in NOT_THE_FILES_FAULT:
                raise
            self._skip(item, refusal.message)
        except BadConversation as error:
            self._skip(item, str(error))
        except ODD_SHAPE as error:
            logger.warning(
                "Import %s met a shape that it does not know: %s", self._record.id, type(error).__name__
            )
            self._skip(item, "It is not shaped as this product's exports are.")

    def _store_when_free(self, item: unpacking.Item) -> steps.Steps:
        deadline, restored = time.monotonic() + BUSY_SECONDS, False
        while True:
            try:
                return self._store(item)
            except earlier.Archived as archived:
                if restored:
                    raise BadConversation(STAYS_ARCHIVED) from None
                yield from earlier.restore(archived.conversation, Actor(self._record.owner))
                restored = True
            except Refusal as refusal:
                if refusal.code != earlier.BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(1)
                yield

    def _store(self, item: unpacking.Item) -> None:
        storage_cap.require_room(self._record.tenant_id)
        owner = self._record.owner
        if isinstance(item, unpacking.Theirs):
            their_conversations.store(owner, item.read(item.item), self._members, self._add)
        elif isinstance(item, unpacking.Ours):
            our_conversations.store(item, self._manifest, Actor(owner), self._add)
        elif isinstance(item, unpacking.TheirProject):
            content = unpacking.Manifest({"projects": [item.entry]}, "")
            self._add(ExportManifest(self._record, self._members, content).store())
        elif isinstance(item, unpacking.Unreadable):
            self._skip(item, item.message)

    def _skip(self, item: unpacking.Item, message: str) -> None:
        self._add(Entry("skipped", problems=[(unpacking.name_of(item), message)]))

    def _add(self, entry: Entry) -> None:
        add_entry(self._job, entry, progress=self._unpacker.progress())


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
