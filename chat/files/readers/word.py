"""Reads the paragraphs and tables of a DOCX."""

import io
import zipfile
from collections.abc import Iterator

from chat.files.readers.content import Content, TooLarge, joined

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def read(data: bytes, limit: int) -> Content | None:
    if not data.startswith(b"PK\x03\x04"):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        # Markup takes many times the room of its text.
        if (size := sum(member.file_size for member in packed.infolist()) // 4) > limit:
            raise TooLarge("Unpacked,", size)
    return Content(DOCX, joined(_blocks(data), limit))


def _blocks(data: bytes) -> Iterator[str]:
    import docx
    from docx.table import Table

    for block in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(block, Table):
            yield "\n".join(" | ".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            yield block.text
