"""Finds the reader for a file, by the file's content."""

from collections.abc import Callable, Sequence

from chat.files.readers import image, mail, notebook, office, pdf, plain, web_page
from chat.files.readers.content import Content, Unreadable

Reader = Callable[[bytes, int], Content | None]

READERS: Sequence[Reader] = (
    image.read,
    pdf.read,
    office.read,
    notebook.read,
    mail.read,
    web_page.read,
    plain.read,
)
"""The first that knows a file reads it."""


def read(data: bytes, limit: int, *, keep_markup: bool = False) -> Content:
    readers = (reader for reader in READERS if not (keep_markup and reader is web_page.read))
    try:
        return next(filter(None, (reader(data, limit) for reader in readers)))
    except (Unreadable, MemoryError):
        raise
    except RecursionError as error:
        raise Unreadable("Its content is nested too deeply. Save it as PDF or text.") from error
    except Exception as error:  # each parser has errors of its own, and lets built-in ones through
        raise Unreadable("It is damaged. Open it and save it again.") from error
