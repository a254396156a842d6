"""The images and files in a client's message, as attachments."""

import base64
import hashlib
import json
from typing import Any

from chat.files.extraction import Extracted, extract, tidy_name
from chat.models import Attachment
from profiles.tenants.errors import invalid


def name_of(part: dict[str, Any]) -> str:
    """It holds a digest, so that a history with another picture is another history."""
    source = json.dumps(_source(part)).encode()
    given = _inner(part).get("filename") or "image"
    return tidy_name(f"{hashlib.sha256(source).hexdigest()[:12]}-{tidy_name(str(given))[-150:]}")


def file_of(part: dict[str, Any]) -> Extracted:
    source = _source(part)
    if part["type"] == "image_url" and source.startswith(("https://", "http://")) and source.isprintable():
        # The provider fetches it; this server does not.
        return Extracted(name_of(part), Attachment.Kind.IMAGE, "text/uri-list", source, source.encode())
    try:
        return extract(name_of(part), base64.b64decode(source.rpartition(",")[2]))
    except ValueError:
        raise invalid("messages", "A file or image must be a base64 data: URL.") from None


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
