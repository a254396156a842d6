"""Turns an image upright, and scales it down to what a model takes."""

import base64
import io

from chat.files.readers.content import Content, Unreadable

FORMATS = {"PNG": b"\x89PNG", "JPEG": b"\xff\xd8\xff", "GIF": b"GIF8", "WEBP": b"RIFF"}
LONGEST_SIDE = 1568
"""Providers scale a larger image down themselves, and refuse a much larger one."""
MOST_PIXELS = 80_000_000


def read(data: bytes, limit: int) -> Content | None:
    if not data.startswith(tuple(FORMATS.values())):
        return None
    from PIL import Image, ImageOps, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # checked below, with a message that says what to do
    try:
        opened = Image.open(io.BytesIO(data), formats=list(FORMATS))
    except UnidentifiedImageError:
        return None
    if opened.width * opened.height > MOST_PIXELS:
        raise Unreadable(f"It has over {MOST_PIXELS:,} pixels. Scale it down.")
    opened.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright, scaled = ImageOps.exif_transpose(opened), io.BytesIO()
    # A phone's photograph may be an MPO, which is a JPEG with more after it.
    photograph = opened.format in ("JPEG", "MPO")
    shown = "jpeg" if photograph else "png"
    upright.convert("RGB" if photograph else "RGBA").save(scaled, shown, quality=88)
    return Content(
        "image/jpeg" if photograph else f"image/{str(opened.format).lower()}",
        f"data:image/{shown};base64,{base64.b64encode(scaled.getvalue()).decode()}",
        kind="image",
    )
