"""Reading a stored archive without restoring it. Whoever calls this for an admin audits the read."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import chain, islice

from archive.format.content import MESSAGES
from archive.format.document import Span, read_span
from archive.format.records import Record, to_values
from archive.models import Archive
from archive.moves import rows
from chat.models import Message


def message_page(archive: Archive, *, before: int | None = None, size: int) -> list[Message]:
    """Unsaved messages of the path to the head, newest first, whose `seq` is below `before`."""
    below = archive.conversation.last_seq + 1 if before is None else before
    spans = [span for span in _spans(archive) if span.first_seq < below]
    return _read(archive, spans, lambda record: record["on_path"] and record["seq"] < below, size, True)


def messages_after(archive: Archive, *, after: int, size: int) -> list[Message]:
    """Unsaved messages of every version, oldest first."""
    spans = _spans(archive)
    first = max(bisect_right(spans, after + 1, key=lambda span: span.first_seq) - 1, 0)
    return _read(archive, spans[first:], lambda record: record["seq"] > after, size, False)


def _spans(archive: Archive) -> list[Span]:
    archive.require_stored()
    return [Span(*span) for span in archive.spans]


def _read(
    archive: Archive, spans: list[Span], wanted: Callable[[Record], bool], size: int, backwards: bool
) -> list[Message]:
    found = chain.from_iterable(
        read_span(archive.file, span, backwards=backwards) for span in (spans[::-1] if backwards else spans)
    )
    page = list(islice(filter(wanted, found), size))
    return [rows.build(archive.conversation, MESSAGES, to_values(MESSAGES, record)) for record in page]
