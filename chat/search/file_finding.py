"""Searches inside files. A hit is a page, sheet or slide, or a piece of a long text, with every word."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from chat.conversations.project_access import usable_projects
from chat.index.engines import engine
from chat.index.passages import PIECE
from chat.models import Conversation, IndexedFile, Passage, Source
from chat.search import file_texts
from chat.search.file_texts import Part
from chat.search.finding import FileHit, Hit, pieces_with
from chat.search.query import Needle, parse
from chat.search.ranking import Reach, rank
from chat.search.snippets import Snippet, snippet_of
from profiles.tenants.actor import Actor
from profiles.tenants.scopes import Scope

DEPTH = 300


class Match(NamedTuple):
    piece: int
    """The id of the passage that begins it."""
    score: float = 0
    best: int = 0
    """Where its best passage starts in the file, if the ranking reached it."""


@dataclass(frozen=True)
class ProjectHit:
    project: UUID
    project_name: str
    file: FileHit
    created_at: datetime
    snippet: str
    offset: int
    matches: list[tuple[int, int]]


def best_first(matches: QuerySet[Passage], query: str, reach: Reach, most: int) -> list[Match]:
    """The first matches. Those that the ranking did not reach follow by age."""
    newest = list(matches.order_by("-said_at", "-pk").values_list("pk", flat=True)[:most])
    if not newest:
        return []
    ranked = rank(query, replace(reach, depth=DEPTH, dated=False))
    before = Passage.objects.filter(
        source=OuterRef("source"), seq=OuterRef("seq"), start__lte=OuterRef("start")
    )
    piece = Subquery(before.exclude(terms="").order_by("-start").values("pk")[:1])
    found = Passage.objects.filter(pk__in=engine().listed(json.dumps([each.id for each in ranked])))
    pieces = dict(found.annotate(piece=piece).values_list("pk", "piece"))
    among = matches.filter(pk__in=engine().listed(json.dumps(list(filter(None, set(pieces.values()))))))
    matching, best = set(among.values_list("pk", flat=True)), dict[int, Match]()
    for each in ranked:
        if (id := pieces.get(each.id)) in matching:
            best.setdefault(id, Match(id, each.score, each.start))
    return [*best.values(), *(Match(id) for id in newest if id not in best)][:most]


def in_attachments(matches: Sequence[Match], needles: Sequence[Needle]) -> dict[int, Hit]:
    """The hits for matches that `finding.attachments_with` allowed, by piece."""
    found = _snippets(matches, needles, in_project=False)
    chats = Conversation.objects.filter(pk__in={part.document.conversation for part, *_ in found.values()})
    titles = dict(chats.values_list("pk", "title")) if found else {}
    return {
        id: Hit(
            conversation=document.conversation,
            title=titles.get(document.conversation, ""),
            message=document.message,
            seq=document.seq,
            role="user",
            on_path=document.on_path,
            created_at=said_at,
            snippet=snippet.text,
            offset=part.start + snippet.start,
            matches=snippet.matches,
            file=_file_of(part),
        )
        for id, (part, snippet, said_at) in found.items()
        if (document := part.document).conversation
    }


def in_projects(
    *, actor: Actor, query: str, within: UUID | None, page: slice
) -> tuple[list[ProjectHit], bool]:
    """A page of the hits in the projects that the actor may use, best first, and whether there are more."""
    actor.require(Scope.CONVERSATIONS_READ)
    projects = usable_projects(actor.principal.id).filter(
        Exists(Source.objects.filter(pk=OuterRef("pk"), passages__gt=0)), **({"pk": within} if within else {})
    )
    needles, names = parse(query), dict(projects.order_by("-created_at").values_list("pk", "name"))
    kept = Exists(IndexedFile.objects.filter(pk=OuterRef("seq")).exclude(version=""))
    matches = [
        match
        for id in names
        for match in best_first(pieces_with(id, needles).filter(kept), query, Reach(id), page.stop + 1)
    ]
    matches.sort(key=lambda match: -match.score)
    hits = [
        ProjectHit(
            id, names[id], _file_of(part), said_at, found.text, part.start + found.start, found.matches
        )
        for part, found, said_at in _snippets(matches[page], needles, in_project=True).values()
        if (id := part.document.project)
    ]
    return hits, len(matches) > page.stop


def _file_of(part: Part) -> FileHit:
    return FileHit(part.document.id, part.document.name, part.page, part.place)


def _snippets(
    matches: Sequence[Match], needles: Sequence[Needle], *, in_project: bool
) -> Mapping[int, tuple[Part, Snippet, datetime]]:
    """By piece, in the same order: the text that was looked in, its snippet and the file's time."""
    kind = Source.Kind.PROJECT if in_project else Source.Kind.ATTACHMENTS
    rows = Passage.objects.filter(pk__in=[match.piece for match in matches], source__kind=kind)
    pieces = rows.only("seq", "start", "said_at").in_bulk()
    documents = file_texts.by_entry({piece.seq for piece in pieces.values()}, in_project=in_project)
    kept = [(each, piece) for each in matches if (piece := pieces.get(each.piece)) and piece.seq in documents]
    spans = [(documents[piece.seq], piece.start, piece.start + PIECE) for _, piece in kept]
    found, seen = {}, set()
    for (match, piece), parts in zip(kept, file_texts.passages_within(spans), strict=True):
        parts = [part for part in parts if part.place == parts[0].place]
        # A prefix or a phrase may match elsewhere than in the best passage.
        for looked_in in filter(None, ([part for part in parts if part.start == match.best], parts)):
            part = file_texts.joined(looked_in)
            if (snippet := snippet_of(part.text, needles)).matches or looked_in is parts:
                # Pieces overlap, so two may show the same place.
                at = (piece.seq, part.start + snippet.start + min(snippet.matches, default=(0, 0))[0])
                if at not in seen:
                    seen.add(at)
                    found[match.piece] = (part, snippet, piece.said_at)
                break
    return found
