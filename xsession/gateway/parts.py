"""The images and files in a client's message, as attachments."""

import base64
import hashlib
import io
import json
from typing import Any
from uuid import UUID

from chat.files import uploads
from chat.files.extraction import tidy_name
from profiles.tenants.errors import invalid


def name_of(part: dict[str, Any]) -> str:
    """It holds a digest, so that a history with another picture is another history."""
    source = json.dumps(_source(part)).encode()
    given = _inner(part).get("filename") or "image"
    return tidy_name(f"{hashlib.sha256(source).hexdigest()[:12]}-{tidy_name(str(given))[-150:]}")


def file_of(tenant_id: UUID, part: dict[str, Any]) -> uploads.Received:
    source = _source(part)
    if part["type"] == "image_url" and source.startswith(("https://", "http://")) and source.isprintable():
        return uploads.link(tenant_id=tenant_id, name=name_of(part), url=source)
    try:
        data = base64.b64decode(source.rpartition(",")[2])
    except ValueError:
        raise invalid("messages", "A file or image must be a base64 data: URL.") from None
    return uploads.receive(tenant_id=tenant_id, name=name_of(part), file=io.BytesIO(data))


def _inner(part: dict[str, Any]) -> dict[str, Any]:
    inner = part.get(str(part.get("type")))
    return inner if isinstance(inner, dict) else {"url": inner}


def _source(part: dict[str, Any]) -> str:
    source = _inner(part).get("url") or _inner(part).get("file_data")
    if part.get("type") not in ("image_url", "file") or not isinstance(source, str):
        raise invalid(
            "messages", "With X-Session-Id, content is text, an image_url, or a file with file_data."
        )
    return source
