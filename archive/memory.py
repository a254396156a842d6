"""Reads archives for personal memory, with no restore: to index them, and to quote from them."""

import json
import logging
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from uuid import UUID

from archive.format.document import Span, unpack_span
from archive.format.records import Record
from archive.models import Archive
from chat.index import readers
from chat.index.passages import STEP
from chat.index.rows import BATCH, Said
from chat.models import Source
from profiles import storage
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants

logger = logging.getLogger(__name__)

# A bucket answers slowly. A folder is read sooner than another thread wakes.
_files = ThreadPoolExecutor(8, thread_name_prefix="archive-reader")


class ArchiveReader:
    def run(self, source: Source, first: int, last: int) -> tuple[list[Said], int]:
        """Only the path to the head: a version that was edited away is never recalled."""
        archive = Archive.objects.filter(conversation_id=source.id, status__in=Archive.CURRENT).get()
        spans = [Span(*span) for span in archive.spans]
        if not spans:
            return [], last
        at = _span_of(spans, first)
        lines = unpack_span(archive.file, spans[at]).split(b",\n")
        texts, room = list[Said](), STEP
        for line in lines[bisect_right(lines, first - 1, key=lambda line: json.loads(line)["seq"]) :]:
            if (record := json.loads(line))["on_path"] and not _is_a_copy(record):
                texts.append(_said(archive, record))
                room -= len(record["content"])
                if room <= 0 or len(texts) == BATCH:
                    return texts, record["seq"]
        return texts, spans[at + 1].first_seq - 1 if at + 1 < len(spans) else last

    def pick(self, wanted: readers.Wanted, *, most_bytes: int) -> dict[tuple[UUID, int], Said]:
        # The caller has checked whose they are. Given the tenant, SQLite would scan all of its archives.
        with all_tenants():
            stored = Archive.objects.filter(conversation_id__in=wanted, status=Archive.Status.STORED)
        archives = {each.conversation_id: each for each in stored.only("conversation", "file", "spans")}
        reads = []
        for archive in (archives[id] for id in wanted if id in archives and archives[id].spans):
            spans = [Span(*span) for span in archive.spans]
            by_span = defaultdict(set)
            for seq in wanted[archive.conversation_id]:
                by_span[spans[_span_of(spans, seq)]].add(seq)
            for span, seqs in by_span.items():
                if most_bytes > 0:
                    most_bytes -= span.end
                    reads.append((archive, span, seqs))
        each = map if storage.is_a_folder() else _files.map
        return {
            (archive.conversation_id, said.seq): said
            for (archive, *_), texts in zip(reads, each(lambda read: _read(*read), reads), strict=True)
            for said in texts
        }


def _span_of(spans: list[Span], seq: int) -> int:
    return max(bisect_right(spans, seq, key=lambda span: span.first_seq) - 1, 0)


def _read(archive: Archive, span: Span, seqs: Collection[int]) -> list[Said]:
    """A file that cannot be read costs its passages, and not the turn."""
    try:
        lines = unpack_span(archive.file, span)
    except Refusal as refusal:
        logger.warning("Archive %s could not be read for recall: %s", archive.id, refusal.code)
        return []
    # `seq` is a record's first field, and a quote inside a string is escaped, so no text can pose as one.
    lines = b"\n" + lines + b",\n"
    starts = (lines.find(b'\n{"seq":%d,' % seq) for seq in seqs)
    return [_said(archive, json.loads(lines[at : lines.index(b",\n", at)])) for at in starts if at >= 0]


def _is_a_copy(record: Record) -> bool:
    return bool(record["role"] == "tool" and record["content"].startswith(readers.LOOKED_UP))


def _said(archive: Archive, record: Record) -> Said:
    said_at = datetime.fromisoformat(record["created_at"])
    id, author = UUID(record["id"]), record.get("author_name", "")
    return Said(record["seq"], record["content"], said_at, id, record["role"], archive.id, author)


readers.register_archives(ArchiveReader())
