"""Searches live conversations for the titles and messages that have all of a query's words."""

import json
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Substr

from chat.conversations.access import shared_conversations
from chat.conversations.readers import Mask
from chat.index.engines import engine
from chat.index.file_rows import attachments_id
from chat.index.passages import PIECE
from chat.models import Attachment, Conversation, Passage, Source
from chat.search.file_texts import is_among
from chat.search.query import Needle, parse
from chat.search.ranking import Reach, rank
from chat.search.snippets import snippet_of
from profiles.tenants.actor import Actor
from profiles.tenants.scopes import Scope

DEPTH = 1000
"""A search ranks more passages than recall does, since no first token waits for it."""
LIVE = Q(source__conversation__status=Conversation.Status.ACTIVE)


@dataclass(frozen=True)
class FileHit:
    id: UUID
    name: str
    page: int | None
    place: str


@dataclass(frozen=True)
class Hit:
    """A match in a title has no message, seq or role."""

    conversation: UUID
    title: str
    message: UUID | None
    seq: int | None
    role: str | None
    on_path: bool
    created_at: datetime
    snippet: str
    offset: int
    matches: list[tuple[int, int]]
    file: FileHit | None = None
    """The message's attachment, if the match is in that."""


def matching_conversations(*, actor: Actor, needles: Sequence[Needle]) -> QuerySet[Passage, Any]:
    """Their ids, as a subquery."""
    actor.require(Scope.CONVERSATIONS_READ)
    said = pieces_with(actor.principal.id, needles).values("source_id")
    if (attached := attachments_with(actor.principal.id, needles)) is None:
        return said
    return said.union(attached.values("source__conversation"))


def attachments_with(owner_id: UUID, needles: Sequence[Needle]) -> QuerySet[Passage] | None:
    """The matching pieces of the files sent in a person's live conversations. None if they have no files."""
    scope = attachments_id(owner_id)
    if not Source.objects.filter(scope=scope).exists():
        return None
    sent = Attachment.objects.filter(message__isnull=False, conversation__status=Conversation.Status.ACTIVE)
    return pieces_with(scope, needles).filter(is_among(sent))


def own_matches(*, actor: Actor, needles: Sequence[Needle]) -> QuerySet[Passage]:
    actor.require(Scope.CONVERSATIONS_READ)
    return matches_in(actor.principal.id, needles)


def own_and_shared(*, actor: Actor, query: str, most: int) -> list[Hit]:
    """The best matches in the actor's conversations, and on the paths of those shared with them."""
    needles, page, shared = parse(query), slice(0, most), shared_conversations(actor)
    found = best_first(
        own_matches(actor=actor, needles=needles), query, Reach(actor.principal.id, where=LIVE), page
    )
    readable = Q(source__conversation__in=shared, message__on_path=True)
    for owner_id in shared.values_list("owner_id", flat=True).distinct() if needles else ():
        theirs = matches_in(owner_id, needles).filter(readable)
        found += best_first(theirs, query, Reach(owner_id, where=readable), page)
    ids = [pk for pk, _ in sorted(found, key=lambda each: -each[1])[:most]]
    holding = shared.filter(pk__in=Passage.objects.filter(pk__in=ids).values("source"))
    return hits_of(ids, needles, masks={conversation.id: Mask(conversation) for conversation in holding})


def matches_in(scope: UUID, needles: Sequence[Needle]) -> QuerySet[Passage]:
    """One passage for each matching title or message. Pass the ids of a page of them to `hits_of`."""
    earlier = Passage.objects.filter(
        _containing(needles), source=OuterRef("source"), seq=OuterRef("seq"), start__lt=OuterRef("start")
    )
    # Not a join, for which the planner, expecting few matches, may scan every conversation for each.
    status = Subquery(Conversation.objects.filter(pk=OuterRef("source")).values("status"))
    live = pieces_with(scope, needles).alias(status=status).filter(status=Conversation.Status.ACTIVE)
    return live.filter(Q(start=0) | ~Exists(earlier)).only("said_at")


def best_first(matches: QuerySet[Passage], query: str, reach: Reach, page: slice) -> list[tuple[int, float]]:
    """A page of the matches' ids, each with its score. Those that the ranking did not reach follow by age."""
    passages = rank(query, replace(reach, depth=DEPTH))
    scores = {(passage.source, passage.seq): passage.score for passage in reversed(passages)}
    ids = engine().listed(json.dumps([passage.id for passage in passages]))
    ranked = matches.filter(
        Q(pk__in=ids) | Q(message__in=Passage.objects.filter(pk__in=ids).values("message"))
    )
    found = ranked.order_by("-said_at").values_list("pk", "source_id", "seq")
    best = [(pk, scores.get((source, seq), 0)) for pk, source, seq in found]
    best.sort(key=lambda each: -each[1])
    if page.stop <= len(best):
        return best[page]
    others = matches.exclude(pk__in=[pk for pk, _ in best]).order_by("-said_at", "-pk")
    rest = others.values_list("pk", flat=True)[max(page.start - len(best), 0) : page.stop - len(best)]
    return best[page] + [(pk, 0) for pk in rest]


def hits_of(
    ids: Sequence[int],
    needles: Sequence[Needle],
    *,
    length: int = PIECE,
    masks: Mapping[UUID, Mask] | None = None,
) -> list[Hit]:
    """In the same order. Each snippet is sought in `length` characters from its passage's start."""
    hits = hits_by_id(ids, needles, length=length, masks=masks)
    return [hits[id] for id in ids if id in hits]


def hits_by_id(
    ids: Sequence[int],
    needles: Sequence[Needle],
    *,
    length: int = PIECE,
    masks: Mapping[UUID, Mask] | None = None,
) -> dict[int, Hit]:
    """The hits for those of these passages that are of titles and messages."""
    rows = Passage.objects.filter(pk__in=ids, source__kind=Source.Kind.CONVERSATION).values(
        "pk",
        "source_id",
        "message_id",
        "seq",
        "start",
        "said_at",
        title=F("source__conversation__title"),
        role=F("message__role"),
        on_path=F("message__on_path"),
        text=Substr("message__content", F("start") + 1, length),
    )
    hits = {}
    for row in rows:
        text, title = (row["text"] or "") if row["message_id"] else row["title"], row["title"]
        if masks and (mask := masks.get(row["source_id"])):
            text, title = mask.tool_text(text), mask.text(title)
            # A hit on a blanked id would let a reader guess it, a letter at a time.
            if not all(snippet_of(text, [needle]).matches for needle in needles):
                continue
        snippet = snippet_of(text, needles)
        hits[row["pk"]] = Hit(
            conversation=row["source_id"],
            title=title,
            message=row["message_id"],
            seq=row["seq"] if row["message_id"] else None,
            role=row["role"],
            on_path=row["on_path"] is not False,
            created_at=row["said_at"],
            snippet=snippet.text,
            offset=row["start"] + snippet.start,
            matches=snippet.matches,
        )
    return hits


def pieces_with(scope: UUID, needles: Sequence[Needle]) -> QuerySet[Passage]:
    """The index keeps no positions: it narrows the search, and the stored terms decide."""
    lookup = [keys for needle in needles for keys in needle.lookup()]
    if not lookup:
        return Passage.objects.none()
    return Passage.objects.filter(
        _containing(needles), pk__in=engine().candidates(scope, lookup), scope=scope
    )


def _containing(needles: Sequence[Needle]) -> Q:
    return Q(*(reduce(operator.or_, (Q(terms__contains=text) for text in each.texts())) for each in needles))
