"""The pictures and documents in a client's message."""

import base64
import hashlib
import io
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from uuid import UUID

from chat import runtime
from chat.files import uploads
from chat.files.extraction import extract, tidy_name
from chat.models import Attachment
from profiles.tenants.errors import invalid

in_file_thread = runtime.Threads("gateway-files", 2)
"""Reading a file takes seconds, and must hold up no turn."""


@dataclass(frozen=True)
class ClientFile:
    source: str
    """Its bytes in base64, with or without the head of a `data:` URL; or a picture's web address."""
    filename: str = "image"
    is_picture: bool = True

    @classmethod
    def of_text(cls, text: str, filename: str) -> Self:
        return cls(base64.b64encode(text.encode()).decode(), filename, is_picture=False)

    @cached_property
    def name(self) -> str:
        """The attachment's name. It holds a digest, so a history with another picture is another history."""
        digest = hashlib.sha256(json.dumps(self.source).encode()).hexdigest()[:12]
        return tidy_name(f"{digest}-{tidy_name(self.filename)[-150:]}")

    def _decoded(self) -> io.BytesIO:
        try:
            return io.BytesIO(base64.b64decode(self.source.rpartition(",")[2]))
        except ValueError:
            raise invalid("messages", "A file or image must be a base64 data: URL.") from None

    def quoted(self) -> str:
        """Reads a document, and returns its text as a model is shown it. Nothing is stored."""
        found = extract(self.filename, self._decoded())
        if found.kind != Attachment.Kind.DOCUMENT:
            raise invalid("messages", f"{found.name} is a picture. Send it as an image, not as a file.")
        return f'<file name="{found.name}">\n{found.text}\n</file>'

    def receive(self, tenant_id: UUID) -> uploads.Received:
        """Reads it and puts it into the storage. Call this with no transaction open."""
        if self.is_picture and self.source.startswith(("https://", "http://")) and self.source.isprintable():
            return uploads.link(tenant_id=tenant_id, name=self.name, url=self.source)
        return uploads.receive(tenant_id=tenant_id, name=self.name, file=self._decoded())
