"""Reads text, code and CSV. It takes any file that no other reader knows."""

import io

from chat.files.readers.content import Content, Unreadable


def read(data: bytes, limit: int) -> Content:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Unreadable("It is not UTF-8 text, PDF, DOCX or an image. If it is text, save it as UTF-8.")
    return Content("text/plain", text)
