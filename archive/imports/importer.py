"""An import from its claim to its end. It counts each conversation as it stores it, and so can resume."""

import contextlib
import logging
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from archive.format.content import CONVERSATION, MOVED
from archive.format.sources import Source
from archive.imports import unpacking, writing
from archive.imports.foreign import BadConversation, text
from archive.imports.manifest import Belongings
from archive.models import Import
from archive.moves.recovery import recover_conversation
from archive.services import archive_conversation
from chat.jobs.leases import LeaseLost, lease_end
from chat.models import Conversation
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import tenant_scope

logger = logging.getLogger(__name__)

MOST_PROBLEMS = 200
MOST_ATTEMPTS = 5
"""With no progress between them. The conversation at hand may be what brings the worker down."""
UNKNOWN = (
    "No conversation was found. Give an export of ChatGPT, Claude, LibreChat, Open WebUI or xsession, "
    "as it was downloaded."
)
NOT_THE_FILES_FAULT = {"disk_full", "storage_error", "interrupted"}


@transaction.atomic
def claim(import_id: UUID) -> Import | None:
    free = Import.objects.filter(pk=import_id, status=Import.Status.RUNNING, due_at__lte=timezone.now())
    if free.update(lease=uuid.uuid4(), due_at=lease_end(), attempts=F("attempts") + 1):
        return Import.objects.select_related("owner").get(pk=import_id)
    return None


def run(job: Import, *, go_on: Callable[[], bool] = lambda: True) -> None:
    """Asks `go_on` before each conversation, and leaves the rest to another worker if it says no."""
    importer = _Importer(job)
    with contextlib.suppress(LeaseLost), _renewing(job):
        try:
            if job.attempts > MOST_ATTEMPTS:
                raise Refusal("interrupted", f"The server stopped {MOST_ATTEMPTS} times at the same place.")
            for _ in importer.steps():
                if not go_on():
                    with transaction.atomic():
                        _held(job).update(lease=None, due_at=timezone.now(), attempts=0)
                    return
            importer.end(None if job.imported + job.skipped or importer.ours else UNKNOWN)
        except Refusal as refusal:
            importer.end(refusal.message)


def _held(job: Import) -> QuerySet[Import]:
    return Import.objects.filter(pk=job.pk, lease=job.lease)


@contextlib.contextmanager
def _renewing(job: Import) -> Iterator[None]:
    """From a thread of its own, since unpacking a large file may take longer than a lease."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(settings.XSESSION_LEASE_SECONDS / 4):
            with contextlib.suppress(DatabaseError), tenant_scope(job.tenant_id), transaction.atomic():
                _held(job).update(due_at=lease_end())
            connection.close()

    threading.Thread(target=renew, name="import-lease", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


class _Importer:
    def __init__(self, job: Import) -> None:
        self._job, self._belongings = job, Belongings(job)
        self.ours = False

    def steps(self) -> Iterator[None]:
        job = self._job
        with storage.reporting():
            file = storage.scratch()
        with file:
            with storage.opened(job.file) as stored:
                shutil.copyfileobj(stored, file)
            self._unpacker, done = unpacking.Unpacker(file), job.imported + job.skipped
            for item in self._unpacker:
                yield
                if isinstance(item, unpacking.Manifest):
                    self._belongings, self.ours = Belongings(job, item.content), True
                    self._belongings.store()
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
                new = writing.store(self._job.owner, item.read(item.item), self._arrived)
        except Refusal as refusal:
            if refusal.code in NOT_THE_FILES_FAULT:
                raise
            return self._skip(name, refusal.message)
        except BadConversation as error:
            return self._skip(name, str(error))
        except (TypeError, AttributeError, KeyError, RecursionError) as error:
            logger.warning(
                "Import %s met a shape that it does not know: %s", self._job.id, type(error).__name__
            )
            return self._skip(name, "It is not shaped as this product's exports are.")
        return None if new else self._skip()

    def _recover(self, item: unpacking.Ours) -> bool:
        entry = self._belongings.entry_of(item.name)
        owner, identity, count = self._belongings.owner_of(entry), None, 0
        for section, values in (source := Source(item.file)):
            identity = (values["id"], values.get("head_id")) if section is CONVERSATION else identity
            count += section in MOVED
        origin = writing.origin_of(identity, count)
        # Of a whole export, what its owner still has is no news. A single file is asked for, as a copy.
        kept = entry and identity and writing.is_here(owner, pk=identity[0])
        if kept or writing.is_here(owner, origin=origin):
            return False

        def arrived(conversation: Conversation) -> None:
            conversation.origin, conversation.project = origin, self._belongings.project_of(entry)
            conversation.save(update_fields=["origin", "project"])
            self._arrived(conversation)
            for notice in source.notices:
                self._save(problems=self._with_problem(conversation.title, notice))
            if entry.get("archived") is True:
                archive_conversation(actor=Actor(owner), conversation_id=conversation.id)

        recover_conversation(
            actor=Actor(owner), file=item.file, who=Actor(self._job.owner).who, arrived=arrived
        )
        return True

    def _arrived(self, conversation: Conversation) -> None:
        self._count(imported=self._job.imported + 1)

    def _skip(self, name: str = "", message: str = "") -> None:
        """With no message, one that was here already."""
        problems = self._with_problem(name, message) if message else self._job.problems
        with transaction.atomic():
            self._count(skipped=self._job.skipped + 1, problems=problems)

    def _with_problem(self, name: str, message: str) -> list[dict[str, str]]:
        problem = {"conversation": text(name)[:200] or "Untitled", "message": message}
        return [*self._job.problems, problem][:MOST_PROBLEMS]

    def _count(self, **changes: object) -> None:
        self._save(attempts=0, progress=min(round(self._unpacker.progress(), 3), 0.999), **changes)

    def _save(self, **changes: object) -> None:
        if not _held(self._job).update(**changes):
            raise LeaseLost
        vars(self._job).update(changes)

    def end(self, failure: str | None) -> None:
        """The upload goes last, so that a crash leaves a row which still names it."""
        job = self._job
        problems = [*job.problems, {"conversation": None, "message": failure}] if failure else job.problems
        nothing_but_problems = not job.imported and job.problems and job.skipped == len(job.problems)
        status = Import.Status.FAILED if failure or nothing_but_problems else Import.Status.COMPLETED
        with transaction.atomic():
            self._save(status=status, problems=problems, progress=1, ended_at=timezone.now())
            Actor(job.owner).audit(
                "import.ended", job, status=status, imported=job.imported, skipped=job.skipped
            )
        discard_upload(job)


def discard_upload(job: Import) -> None:
    with contextlib.suppress(Refusal):
        storage.delete(job.file)
        with transaction.atomic():
            Import.objects.filter(pk=job.pk).update(file="", due_at=None, lease=None)
