"""Reads the text of a PDF."""

import io

from chat.files.readers.content import Content, Unreadable, joined


def read(data: bytes, limit: int) -> Content | None:
    if data.lstrip()[:5] != b"%PDF-":
        return None
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("It is protected by a password. Save a copy without one.")
    if not (text := joined((page.extract_text() for page in reader.pages), limit)):
        raise Unreadable("It holds no text. Attach a scanned page as an image.")
    return Content("application/pdf", text)
