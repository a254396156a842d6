"""What a model can take from an uploaded file: a document's text, or a picture of modest size."""

import base64
import io
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PureWindowsPath

from django.conf import settings

from chat.core.text import UNSTORABLE
from chat.models import Attachment
from profiles.tenants.errors import Refusal

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
LONGEST_SIDE = 1568
"""Providers scale a larger image down themselves, and refuse a much larger one."""
MOST_PIXELS = 80_000_000
READING_SECONDS = 30


@dataclass(frozen=True)
class Extracted:
    name: str
    kind: Attachment.Kind
    media_type: str
    text: str
    data: bytes


def check_size(name: str, size: int) -> None:
    if size > (limit := settings.XSESSION_MAX_ATTACHMENT_BYTES):
        raise Refusal(
            "attachment_too_large",
            f"{name} holds more than the limit of {limit:,} bytes (XSESSION_MAX_ATTACHMENT_BYTES).",
            status=413,
            extra={"size": size, "limit": limit},
        )


def tidy_name(name: str) -> str:
    printable = "".join(filter(str.isprintable, PureWindowsPath(name).name))
    return printable.strip()[-200:] or "file"


def extract(name: str, data: bytes) -> Extracted:
    """The kind of file is told by its content, whatever its name says."""
    name = tidy_name(name)
    check_size(name, len(data))
    try:
        if picture := _picture(name, data):
            return picture
        if data.lstrip()[:5] == b"%PDF-":
            media_type, text = PDF, _joined(name, _pdf_pages(name, data))
        elif data.startswith(b"PK\x03\x04"):
            media_type, text = DOCX, _joined(name, _docx_blocks(name, data))
        else:
            media_type, text = "text/plain", _plain(name, data)
    except Refusal:
        raise
    except Exception:  # each parser has errors of its own, and lets built-in ones through
        raise _unreadable(name, "It is damaged, or is not text, PDF, DOCX or an image.") from None
    if not text.strip():
        raise _unreadable(
            name, "It holds no text." + " Attach a scanned page as an image." * (media_type == PDF)
        )
    return Extracted(name, Attachment.Kind.DOCUMENT, media_type, UNSTORABLE.sub("", text), data)


def _unreadable(name: str, why: str) -> Refusal:
    return Refusal("attachment_unreadable", f"{name} cannot be read. {why}")


def _plain(name: str, data: bytes) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise _unreadable(
            name, "It is not UTF-8 text, PDF, DOCX or an image. If it is text, save it as UTF-8."
        )
    return text


def _joined(name: str, blocks: Iterator[str]) -> str:
    kept, size, deadline = [], 0, time.monotonic() + READING_SECONDS
    for block in blocks:
        kept.append(block)
        check_size(f"The text of {name}", size := size + len(block))
        if time.monotonic() > deadline:
            raise _unreadable(name, f"Reading it takes over {READING_SECONDS} s. Attach it in parts.")
    return "\n\n".join(filter(str.strip, kept))


# The parsers are imported on first use: a server that meets no file does not hold them in memory.
def _pdf_pages(name: str, data: bytes) -> Iterator[str]:
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise _unreadable(name, "It is protected by a password. Save a copy without one.")
    return (page.extract_text() for page in reader.pages)


def _docx_blocks(name: str, data: bytes) -> Iterator[str]:
    import docx
    from docx.table import Table

    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        # Markup takes many times the room of its text.
        check_size(f"Unpacked, {name}", sum(member.file_size for member in packed.infolist()) // 4)
    for block in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(block, Table):
            yield "\n".join(" | ".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            yield block.text


def _picture(name: str, data: bytes) -> Extracted | None:
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        opened = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
    except UnidentifiedImageError:
        return None
    if opened.width * opened.height > MOST_PIXELS:
        raise _unreadable(name, f"It has over {MOST_PIXELS:,} pixels. Scale it down.")
    opened.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright, scaled = ImageOps.exif_transpose(opened), io.BytesIO()
    # A phone's photograph may be an MPO, which is a JPEG with more after it.
    photograph = opened.format in ("JPEG", "MPO")
    shown = "jpeg" if photograph else "png"
    upright.convert("RGB" if photograph else "RGBA").save(scaled, shown, quality=88)
    return Extracted(
        name,
        Attachment.Kind.IMAGE,
        "image/jpeg" if photograph else f"image/{str(opened.format).lower()}",
        f"data:image/{shown};base64,{base64.b64encode(scaled.getvalue()).decode()}",
        data,
    )
