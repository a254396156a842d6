"""Fits a request's pictures to an endpoint's limits on their number and size."""

import base64
import io
from dataclasses import replace

from PIL import Image, ImageOps

from chat.core.messages import Request
from chat.provider import notices, quirks
from chat.provider.adapter import Notice

LARGE_SIDE = 1568
"""Pixels. Providers scale a larger picture down themselves."""
LARGEST_SIDE = 2000
LARGEST_BYTES = 4 << 20
SMALLEST_BYTES = 32 << 10
"""A picture that would have to be smaller than this is left out instead."""
MAX_PIXELS = 50_000_000
LEFT_OUT = "[A picture was left out here to fit the endpoint's limits. You cannot see it now.]"
NOT_SEEN = "[A picture was here. You cannot see pictures.]"
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_UNREADABLE = (OSError, ValueError, SyntaxError, IndexError, Image.DecompressionBombError)


def total_bytes(request: Request) -> int:
    return sum(len(url) for message in request.messages for url in message.images)


def checked_picture(data: str) -> str | None:
    """A data URL that every provider takes, from a tool's base64 picture, or None if that is not one."""
    try:
        content = base64.b64decode(data)
        with Image.open(io.BytesIO(content), formats=_FORMATS) as opened:
            url = f"data:{opened.get_format_mimetype()};base64,{base64.b64encode(content).decode()}"
            large = max(opened.size) > LARGEST_SIDE or len(url) > LARGEST_BYTES
            opened.verify()
    except _UNREADABLE:
        return None
    return _shrunk(url, LARGEST_BYTES, LARGE_SIDE) if large else url


def needs_decoding(known: frozenset[str]) -> bool:
    """Whether `fit_pictures` may be slow for an endpoint with these quirks."""
    return any(quirks.limit(known, name) is not None for name in (quirks.IMAGE_BYTES, quirks.IMAGE_SIDE))


def fit_pictures(request: Request, known: frozenset[str]) -> tuple[Request, list[Notice]]:
    """The newest pictures that the endpoint takes. The model is told where one is missing."""
    urls = [url for message in request.messages for url in message.images]
    if not urls:
        return request, []
    blind = quirks.NO_IMAGES in known
    kept = [] if blind else _within_limits(urls, known)
    fitted = [*[None] * (len(urls) - len(kept)), *kept]
    if quirks.NO_TOOL_PICTURES in known:
        roles = (message.role for message in request.messages for _ in message.images)
        fitted = [None if role == "tool" else url for role, url in zip(roles, fitted, strict=True)]
    remaining, messages = iter(fitted), []
    for message in request.messages:
        own = [next(remaining) for _ in message.images]
        notes = [NOT_SEEN if blind else LEFT_OUT for url in own if url is None]
        content = "\n\n".join(filter(None, [message.content, *notes]))
        messages.append(
            replace(message, content=content, images=tuple(filter(None, own))) if own else message
        )
    told = []
    if None in fitted and not blind:
        told.append(notices.pictures_left_out(fitted.count(None)))
    if any(new and new != old for new, old in zip(fitted, urls, strict=True)):
        told.append(notices.PICTURES_SHRUNK)
    return replace(request, messages=tuple(messages)), told


def _within_limits(urls: list[str], known: frozenset[str]) -> list[str | None]:
    """The last of the pictures, each small enough, or None where it cannot be made so."""
    urls = urls[-(quirks.limit(known, quirks.MAX_IMAGES) or len(urls)) :]
    room, side = quirks.limit(known, quirks.IMAGE_BYTES), quirks.limit(known, quirks.IMAGE_SIDE)
    if room is None or sum(map(len, urls)) <= room:
        return [_shrunk(url, len(url), side) if side else url for url in urls]
    if room < SMALLEST_BYTES:
        return []
    urls = urls[-(room // SMALLEST_BYTES) :]
    # A power of two, so that one more picture seldom changes the others, which a prompt cache holds.
    each = 1 << (room // len(urls)).bit_length() - 1
    return [_shrunk(url, each, side) for url in urls]


def _shrunk(url: str, most_bytes: int, side: int | None) -> str | None:
    """A data URL within these limits, or None. A link is the provider's to fetch, and stays."""
    if not url.startswith("data:") or (len(url) <= most_bytes and not side):
        return url
    try:
        data = io.BytesIO(base64.b64decode(url.partition(",")[2]))
        with Image.open(data, formats=_FORMATS) as opened:
            if side and max(opened.size) <= side and len(url) <= most_bytes:
                return url
            if opened.width * opened.height > MAX_PIXELS:
                return None
            side = side or LARGE_SIDE
            opened.thumbnail((side, side))
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except _UNREADABLE:
        return None
    picture = Image.new("RGB", upright.size, "white")
    picture.paste(upright, mask=upright)
    while True:
        picture.save(output := io.BytesIO(), "JPEG", quality=80)
        url = f"data:image/jpeg;base64,{base64.b64encode(output.getvalue()).decode()}"
        if len(url) <= max(most_bytes, SMALLEST_BYTES):
            return url
        picture.thumbnail((max(picture.size) * 3 // 4,) * 2)
