"""Stores the bytes of files once for each tenant and content, and removes them with their last reference.

To store: `reserve` outside any transaction; then, in one, `take` the reservation and insert the row that
points at the blob. A reservation is a reference like any other, so nothing is collected in between.

Each `Blob` row has a file name of its own, which is never used again. So an upload cannot lose its bytes to
the removal of the same content, and whatever a crash leaves is named by a row that `collect_all` will find.
"""

import codecs
import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import IO, Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from chat import runtime
from chat.jobs import periodic
from chat.models import Blob, BlobReservation
from chat.usage import storage_cap
from profiles import encrypted, storage
from profiles.backup_lock import backup_is_running
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants, tenant_scope

logger = logging.getLogger(__name__)

FOLDER = "files"
RESERVED_FOR = timedelta(hours=1)
COLLECT_SECONDS = 60
LOST = "file_missing"
"""The code of the refusal for a file that is missing or damaged, which trying again will not cure."""


def stored_blobs() -> QuerySet[Blob]:
    return Blob.objects.filter(state=Blob.State.STORED)


def reserve(tenant_id: UUID, content: IO[bytes], *, capped: bool = True) -> BlobReservation:
    """Stores the content unless the tenant has it, and keeps it for an hour at most.

    The cap on storage may refuse it. What must be kept even so, such as a restored file, is not `capped`.
    """
    sha256, size = storage.checksum(content)
    with transaction.atomic():
        blob = _locked(stored_blobs().filter(tenant_id=tenant_id, sha256=sha256)).first()
        if blob is None:
            (storage_cap.take_room if capped else storage_cap.count)(tenant_id, size)
            blob = Blob(tenant_id=tenant_id, sha256=sha256, size=size)
            blob.file = f"{tenant_id}/{FOLDER}/{sha256}.{blob.id.hex[:12]}"
            blob.save(force_insert=True)
        reservation = BlobReservation.objects.create(tenant_id=tenant_id, blob=blob)
    try:
        if blob.state == Blob.State.WRITING:
            _write(blob, content)
            _publish(reservation)
        elif not is_sound(blob):
            # The storage lost it, and here are the same bytes again.
            storage.delete(blob.file)
            _write(blob, content)
    except BaseException:
        release([reservation])
        raise
    return reservation


@contextmanager
def reserved(tenant_id: UUID, content: IO[bytes], *, capped: bool = True) -> Iterator[Blob]:
    """`reserve` and `release` around a block."""
    reservation = reserve(tenant_id, content, capped=capped)
    try:
        yield reservation.blob
    finally:
        release([reservation])


def require(ids: Iterable[UUID | None]) -> None:
    """Keeps the blobs from being collected until the caller's transaction, which points at them, ends."""
    wanted = set(ids) - {None}
    if len(_locked(stored_blobs().filter(pk__in=wanted)).values_list("pk")) != len(wanted):
        raise Refusal("conversation_busy", "One of the files was deleted meanwhile. Try again.", status=409)


def take(reservations: Collection[BlobReservation]) -> None:
    """Ends reservations in the transaction that adds the rows which point at their blobs."""
    ended, _ = BlobReservation.objects.filter(pk__in=[each.pk for each in reservations]).delete()
    if ended < len(reservations):
        require(each.blob_id for each in reservations)


def release(reservations: Collection[BlobReservation]) -> None:
    """Ends reservations, and removes what nothing else points at. It never raises: they expire anyway."""
    with _left_for_later():
        with transaction.atomic():
            BlobReservation.objects.filter(pk__in=[each.pk for each in reservations]).delete()
        collect({each.blob_id for each in reservations})


def pointed_at(rows: QuerySet[Any]) -> set[UUID]:
    """Lists the blobs that these rows point at."""
    names = [field.attname for field in rows.model._meta.concrete_fields if field.related_model is Blob]
    return {id for row in rows.values_list(*names) for id in row if id} if names else set()


def delete_references(rows: QuerySet[Any]) -> int:
    """Deletes rows in the caller's transaction and, after its commit, the blobs that only they kept."""
    ids = pointed_at(rows)
    transaction.on_commit(lambda: collect(ids))
    return rows.delete()[0]


def collect(ids: Collection[UUID]) -> None:
    """Removes those of the blobs that nothing points at. What fails is left to `collect_all`."""
    with _left_for_later():
        for id in list(_unreferenced().filter(pk__in=ids).values_list("pk", flat=True)):
            _remove(id)


def collect_all() -> None:
    """Removes, in every tenant, what a crash, an error or a backup has left behind."""
    with all_tenants():
        expired = BlobReservation.objects.filter(created_at__lt=timezone.now() - RESERVED_FOR)
        if expired.exists():
            with transaction.atomic():
                expired.delete()
        left = list(_unreferenced().values_list("tenant_id", "pk"))
    for tenant_id, id in left:
        with tenant_scope(tenant_id):
            collect([id])


def open_blob(blob: Blob, name: str) -> IO[bytes]:
    """Opens the file once its checksum has been checked. `name` is for the error. The caller closes it."""
    try:
        with suppress(storage.Missing), storage.reporting(), ExitStack() as unless_sound:
            file = unless_sound.enter_context(storage.open_file(blob.file))
            if storage.checksum(file)[0] == blob.sha256:
                unless_sound.pop_all()
                return file
    except encrypted.Damaged as damage:
        raise _lost(name) from damage
    raise _lost(name)


def is_sound(blob: Blob) -> bool:
    """Tells whether the file is there, with its checksum. Raises if the storage cannot be asked."""
    try:
        open_blob(blob, "").close()
    except Refusal as refusal:
        if refusal.code != LOST:
            raise
        return False
    return True


def read_text(blob: Blob, name: str) -> str:
    with open_blob(blob, name) as file, storage.reporting():
        return file.read().decode()


def read_text_start(blob: Blob, name: str, characters: int) -> str:
    """Reads the first characters of a text, and no more than four bytes for each."""
    if (size := min(4 * characters, blob.size)) <= 0:
        return ""
    with suppress(storage.Missing, encrypted.Damaged, UnicodeDecodeError):
        if len(start := storage.read_start(blob.file, size)) == size:
            return codecs.getincrementaldecoder("utf-8")().decode(start)[:characters]
    raise _lost(name)


def _lost(name: str) -> Refusal:
    return Refusal(
        LOST,
        f"The server's copy of {name} is missing or damaged. "
        "Upload the same file again, or have an operator bring it back from a backup.",
        status=409,
    )


def _locked(blobs: QuerySet[Blob]) -> QuerySet[Blob]:
    return blobs.select_for_update(no_key=True).order_by("pk")


def _write(blob: Blob, content: IO[bytes]) -> None:
    storage.save(blob.file, content)
    if not is_sound(blob):
        logger.warning("The storage did not give back %s as it was written", blob.file)
        raise storage.failure(OSError())


def _publish(reservation: BlobReservation) -> None:
    """Marks a written blob as stored, or moves the reservation to the same content that got there first."""
    ours = reservation.blob
    twins = stored_blobs().filter(tenant_id=ours.tenant_id, sha256=ours.sha256)
    while True:
        with suppress(IntegrityError), transaction.atomic():
            if first := _locked(twins).first():
                reservation.blob = first
                reservation.save(update_fields=["blob"])
            else:
                Blob.objects.filter(pk=ours.pk, state=Blob.State.WRITING).update(state=Blob.State.STORED)
            break
    if first:
        collect([ours.pk])


def _unreferenced() -> QuerySet[Blob]:
    """The blobs that no foreign key points at, so a new kind of file needs no change here."""
    found = Blob.objects.all()
    for relation in Blob._meta.get_fields(include_hidden=True):
        if relation.one_to_many or relation.one_to_one:
            pointer: Any = relation.remote_field
            found = found.filter(~Exists(pointer.model.objects.filter(**{pointer.name: OuterRef("pk")})))
    return found


def _remove(id: UUID) -> None:
    with transaction.atomic():
        # Two statements, so that PostgreSQL sees a reference that was committed during the wait for the lock.
        blob = _locked(Blob.objects.filter(pk=id)).first()
        if blob is None or not _unreferenced().filter(pk=id).update(state=Blob.State.REMOVING):
            return
    # A backup that starts after this look sees the commit above, and so does not need the file.
    if not backup_is_running():
        storage.delete(blob.file)
        with transaction.atomic():
            if Blob.objects.filter(pk=id).delete()[0]:
                storage_cap.count(blob.tenant_id, -blob.size)


@contextmanager
def _left_for_later() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning("Some unused files are left for the next collection: %r", error)


periodic.register(lambda: runtime.in_background(collect_all), seconds=COLLECT_SECONDS)
