"""Checks every stored file against its checksum, in every tenant. It changes nothing."""

from collections.abc import Iterator

from chat.files import blobs
from chat.models import Attachment, Blob, ProjectFile
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants

MOST_NAMED = 3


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
    for pointer in ("original", "extracted"):
        for id in Attachment.objects.filter(**{pointer: blob}).values_list("conversation_id", flat=True):
            yield f"conversation {id}"
        for id in ProjectFile.objects.filter(**{pointer: blob}).values_list("project_id", flat=True):
            yield f"project {id}"
