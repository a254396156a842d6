"""Searches the words of a person's own archives, with no restore and no index."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from archive.access import own_archives
from archive.cases import subjects
from archive.cases.entries import Entry
from archive.cases.words import Words
from archive.models import Archive
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid

MOST_ARCHIVES = 200
MOST_BYTES = 16 * 2**20
"""A request reads no further archive once it has read so many, or so much unpacked."""


@dataclass
class Match:
    archive: Archive
    created_at: datetime
    kind: str = ""
    name: str = ""
    message_id: UUID | None = None
    seq: int | None = None
    on_path: bool = True
    snippet: str = ""
    matches: list[tuple[int, int]] = field(default_factory=list)
    error: str = ""
    """Why the archive could not be searched."""


@dataclass
class Results:
    matches: list[Match] = field(default_factory=list)
    searched: int = 0
    remaining: int = 0
    last_id: UUID | None = None


def search_archives(*, actor: Actor, query: str, after: UUID | None, size: int) -> Results:
    """Goes through the archives older than `after`, newest first, for up to `size` matches."""
    words, mine = Words(query), own_archives(actor).defer("spans")
    if not words.needles:
        raise invalid("q", "Give a word to look for.")
    archives = mine.filter(status=Archive.Status.STORED).order_by("-created_at", "-pk")
    if after:
        if not (last := mine.filter(pk=after).first()):
            raise invalid("cursor", "The archive that this cursor names is gone. Search again.")
        archives = archives.filter(
            Q(created_at__lt=last.created_at) | Q(created_at=last.created_at, pk__lt=after)
        )
    results, total, unpacked = Results(), archives.count(), 0
    for archive in archives[:MOST_ARCHIVES]:
        if len(results.matches) >= size or unpacked >= MOST_BYTES:
            break
        try:
            results.matches += _best_match(archive, words)
        except Refusal as refusal:
            if refusal.status >= 500:
                raise
            results.matches.append(Match(archive, archive.created_at, error=refusal.message))
        unpacked += archive.unpacked_size
        results.searched, results.last_id = results.searched + 1, archive.id
    results.remaining = max(total - results.searched, 0)
    actor.audit("archive.searched", actor.principal, archives=results.searched, found=len(results.matches))
    return results


def _best_match(archive: Archive, words: Words) -> list[Match]:
    """The first matching message on the path to the head or, with none, the first other match."""
    found: list[Match] = []
    for entry in subjects.read_archive(archive):
        if not isinstance(entry, Entry):
            continue
        for match in found:
            if match.message_id == entry.id:
                match.seq, match.on_path = entry.seq, entry.on_path
        best = entry.kind == "message" and entry.on_path
        if (best or not found) and (snippet := words.find([text for _, text in entry.texts])):
            place = entry.kind, entry.name, entry.message_id, entry.seq, entry.on_path
            found = [Match(archive, entry.created_at, *place, snippet.text, snippet.matches)]
            if best:
                break
    return found
