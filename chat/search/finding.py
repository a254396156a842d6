"""Searching one's own live conversations."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Substr

from chat.index.engines import engine
from chat.index.terms import PIECE
from chat.models import Conversation, Piece
from chat.search.query import Needle
from chat.search.snippets import snippet_of
from profiles.tenants.actor import Actor
from profiles.tenants.scopes import Scope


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


def matching_conversations(*, actor: Actor, needles: Sequence[Needle]) -> QuerySet[Piece, Any]:
    """Their ids, as a subquery."""
    return _matching(actor, needles).values("conversation_id")


def matching_pieces(*, actor: Actor, needles: Sequence[Needle]) -> QuerySet[Piece]:
    """One for each title or message. Pass a page of them to `hits_of`."""
    earlier = Piece.objects.filter(
        _containing(needles),
        conversation=OuterRef("conversation"),
        message=OuterRef("message"),
        start__lt=OuterRef("start"),
    )
    live = Conversation.objects.filter(pk=OuterRef("conversation"), status=Conversation.Status.ACTIVE)
    return _matching(actor, needles).filter(Exists(live), Q(start=0) | ~Exists(earlier)).only("said_at")


def hits_of(pieces: Sequence[Piece], needles: Sequence[Needle]) -> list[Hit]:
    rows = Piece.objects.filter(pk__in=[piece.pk for piece in pieces]).values(
        "pk",
        "conversation_id",
        "message_id",
        "start",
        "said_at",
        title=F("conversation__title"),
        seq=F("message__seq"),
        role=F("message__role"),
        on_path=F("message__on_path"),
        text=Substr("message__content", F("start") + 1, PIECE),
    )
    hits = {}
    for row in rows:
        snippet = snippet_of((row["text"] or "") if row["message_id"] else row["title"], needles)
        hits[row["pk"]] = Hit(
            conversation=row["conversation_id"],
            title=row["title"],
            message=row["message_id"],
            seq=row["seq"],
            role=row["role"],
            on_path=row["on_path"] is not False,
            created_at=row["said_at"],
            snippet=snippet.text,
            offset=row["start"] + snippet.start,
            matches=snippet.matches,
        )
    return [hits[piece.pk] for piece in pieces if piece.pk in hits]


def _matching(actor: Actor, needles: Sequence[Needle]) -> QuerySet[Piece]:
    actor.require(Scope.CONVERSATIONS_READ)
    return pieces_with(actor.principal.id, needles)


def pieces_with(owner_id: UUID, needles: Sequence[Needle]) -> QuerySet[Piece]:
    """The index keeps no positions: it narrows the search, and the stored terms decide."""
    keys = sorted({key for needle in needles for key in needle.lookups()})
    if not keys:
        return Piece.objects.none()
    candidates = engine().candidates(owner_id, keys)
    return Piece.objects.filter(_containing(needles), pk__in=candidates, owner_id=owner_id)


def _containing(needles: Sequence[Needle]) -> Q:
    return Q(*(Q(terms__contains=needle.text) for needle in needles))
