"""Receives an uploaded file: reads it and stores its bytes. Call this with no transaction open."""

import io
from dataclasses import dataclass
from typing import IO, Self
from uuid import UUID

from chat.files import blobs
from chat.files.extraction import Extracted, extract
from chat.models import Attachment, BlobReservation


@dataclass(frozen=True)
class Received:
    """A file in the storage that no row points at yet.

    If no row is added, the bytes are removed when it ends as a context manager, or else after an hour.
    """

    name: str
    kind: str
    media_type: str
    characters: int
    warnings: list[str]
    original: BlobReservation
    extracted: BlobReservation

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        blobs.release([self.original, self.extracted])


def receive(*, tenant_id: UUID, name: str, file: IO[bytes]) -> Received:
    return store(tenant_id, extract(name, file), file)


def link(*, tenant_id: UUID, name: str, url: str) -> Received:
    """Receives the address of an image, which the provider fetches and this server does not."""
    return store(
        tenant_id, Extracted(name, Attachment.Kind.IMAGE, "text/uri-list", url), io.BytesIO(url.encode())
    )


def store(tenant_id: UUID, found: Extracted, file: IO[bytes]) -> Received:
    """Stores a file, and what was read from it."""
    original = blobs.reserve(tenant_id, file)
    try:
        extracted = blobs.reserve(tenant_id, io.BytesIO(found.text.encode()))
    except BaseException:
        blobs.release([original])
        raise
    characters = len(found.text) if found.kind == Attachment.Kind.DOCUMENT else 0
    return Received(
        found.name, found.kind, found.media_type, characters, list(found.warnings), original, extracted
    )
