"""The pictures and documents in a client's message."""

import base64
import hashlib
import io
import json
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from chat.files import uploads
from chat.files.extraction import tidy_name
from profiles.tenants.errors import invalid


@dataclass(frozen=True)
class ClientFile:
    source: str
    """Its bytes in base64, with or without the head of a `data:` URL; or a picture's web address."""
    filename: str = "image"
    is_picture: bool = True

    @cached_property
    def name(self) -> str:
        """The attachment's name. It holds a digest, so a history with another picture is another history."""
        digest = hashlib.sha256(json.dumps(self.source).encode()).hexdigest()[:12]
        return tidy_name(f"{digest}-{tidy_name(self.filename)[-150:]}")

    def decoded(self) -> io.BytesIO:
        if not self.source:
            raise invalid("messages", "Here content is text, a picture, or a file that is sent as base64.")
        try:
            return io.BytesIO(base64.b64decode(self.source.rpartition(",")[2]))
        except ValueError:
            raise invalid("messages", "A file or image must be a base64 data: URL.") from None

    def receive(self, tenant_id: UUID) -> uploads.Received:
        """Reads it and puts it into the storage. Call this with no transaction open."""
        if self.is_picture and self.source.startswith(("https://", "http://")) and self.source.isprintable():
            return uploads.link(tenant_id=tenant_id, name=self.name, url=self.source)
        return uploads.receive(tenant_id=tenant_id, name=self.name, file=self.decoded())
