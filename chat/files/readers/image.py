"""Gives a model a picture as a person sees it: upright, opaque, in 8 bits, and scaled down."""

import base64
import io
import re
from typing import TYPE_CHECKING

from chat.files.readers.content import Content, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|II\*\0|MM\0\*|BM....\0\0\0\0|\0...ftyp", re.DOTALL)
FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "HEIF"]
PHOTOGRAPHS = {"JPEG": "jpeg", "MPO": "jpeg", "HEIF": "heic", "AVIF": "avif"}
"""An MPO is a JPEG with more after it, as phones write them."""
LONGEST_SIDE = 1568
"""Providers scale a larger image down themselves, and refuse a much larger one."""
MOST_PIXELS = 80_000_000
LIGHT = 215


def read(data: bytes, limit: int) -> Content | None:
    if not SIGNATURE.match(data):
        return None
    import pi_heif
    from PIL import Image, ImageOps, UnidentifiedImageError

    pi_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None  # checked below, with a message that says what to do
    try:
        opened = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        return None
    if opened.width * opened.height > MOST_PIXELS:
        raise Unreadable(f"It has over {MOST_PIXELS:,} pixels. Scale it down.")
    kind, warnings = str(opened.format), []
    if kind != "MPO" and (frames := getattr(opened, "n_frames", 1)) > 1:
        warnings.append(f"Only one of its {frames} frames or pages was read.")
    opened.draft(None, (2 * LONGEST_SIDE, 2 * LONGEST_SIDE))
    picture = _opaque(_in_8_bits(ImageOps.exif_transpose(opened)))
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.info.clear()
    shown = "jpeg" if kind in PHOTOGRAPHS else "png"
    picture.save(scaled := io.BytesIO(), shown, quality=88)
    url = f"data:image/{shown};base64,{base64.b64encode(scaled.getvalue()).decode()}"
    return Content(f"image/{PHOTOGRAPHS.get(kind, kind.lower())}", url, "image", warnings)


def _in_8_bits(picture: "Image") -> "Image":
    """Scales deep grey values. A plain conversion clips them, which leaves a white picture."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    deep = picture.convert("F") if picture.mode == "F" else picture.convert("I").convert("F")
    brightest = deep.getextrema()[1]
    assert not isinstance(brightest, tuple)
    white = max(brightest, 1 if picture.mode == "F" else 65535)
    return deep.point(lambda value: value * (255 / white)).convert("L")


def _opaque(picture: "Image") -> "Image":
    """Lays a transparent picture on white or, if all that it shows is light, on dark grey."""
    from PIL import Image

    if not picture.has_transparency_data:
        return picture.convert("RGB")
    picture = picture.convert("RGBA")
    alpha = picture.getchannel("A")
    shades = picture.convert("L").histogram(mask=alpha.point(lambda value: 255 * (value > 32)))
    all_light = sum(shades[:LIGHT]) < sum(shades) / 200
    ground = Image.new("RGB", picture.size, "#303030" if all_light else "white")
    ground.paste(picture, mask=alpha)
    return ground
