"""Checks every stored file against its checksum, in every tenant. It changes nothing."""

from collections.abc import Iterator
from typing import Any

from chat.files import blobs
from chat.models import Attachment, Blob, BlobReservation, ProjectFile
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants

MOST_NAMED = 3
KNOWN_BY = {Attachment: ("conversation", "conversation_id"), ProjectFile: ("project", "project_id")}


def verify_blobs() -> tuple[int, list[str]]:
    """Returns how many are sound, and a sentence for each that is not."""
    sound, problems = 0, []
    with all_tenants():
        for blob in list(blobs.stored_blobs().order_by("created_at")):
            try:
                blobs.open_blob(blob, "").close()
                problem = ""
            except Refusal as refusal:
                lost = str(refusal.__cause__ or "It is missing or damaged.")
                problem = lost if refusal.code == blobs.LOST else refusal.message
            if not problem:
                sound += 1
            # Its last reference may have gone meanwhile.
            elif users := list(dict.fromkeys(_users_of(blob))):
                problems.append(f"The file {blob.file} of {', '.join(users[:MOST_NAMED])}: {problem}")
    return sound, problems


def _users_of(blob: Blob) -> Iterator[str]:
    """Names what points at the blob, of any kind: a hold's copy may be all that does."""
    for relation in Blob._meta.get_fields(include_hidden=True):
        if (relation.one_to_many or relation.one_to_one) and relation.related_model is not BlobReservation:
            pointer: Any = relation.remote_field
            what, column = KNOWN_BY.get(pointer.model, (pointer.model._meta.verbose_name, "pk"))
            for id in pointer.model.objects.filter(**{pointer.name: blob}).values_list(column, flat=True):
                yield f"{what} {id}"
