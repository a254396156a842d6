"""How much of a person's text waits to be indexed, and what their archives add to the index."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Greatest

from chat.models import Backlog, Conversation, Source
from chat.search import catching_up
from chat.search.choices import settings_of
from chat.search.embedding_job import unembedded
from chat.search.embeddings import model_of

WAITING: list[Callable[[UUID], int]] = []
"""Other work that makes text findable, such as reading files, adds its count for a person here."""


@dataclass(frozen=True)
class Status:
    pending: int
    pending_embeddings: int
    embedding_error: str | None
    archives: int


def status_of(principal_id: UUID) -> Status:
    chosen = settings_of(principal_id)
    model, problem = model_of(chosen)
    # In the order in which work passes from one to the next, so that none slips between two counts.
    on_the_way = Q(status__in=[Conversation.Status.ARCHIVING, Conversation.Status.RESTORING])
    pending = sum(count(principal_id) for count in WAITING)
    pending += catching_up.remembered().filter(on_the_way, owner=principal_id).count()
    pending += catching_up.unindexed_archives().filter(owner=principal_id).count()
    pending += _items(catching_up.outdated().filter(scope=principal_id), F("conversation__last_seq"))
    runs = Backlog.objects.filter(source__scope=principal_id)
    pending += _items(runs, F("last_seq") - F("first_seq") + 1, "source__")
    vectors = 0
    if model:
        rest = F("conversation__last_seq") - F("embed_from") + 1
        vectors = _items(unembedded(model).filter(embedded_with=model.key), rest)
        vectors += _items(unembedded(model).exclude(embedded_with=model.key), F("conversation__last_seq"))
    archives = Source.objects.filter(scope=principal_id, kind=Source.Kind.ARCHIVE).count()
    error = problem or (chosen.embedding_error if model else "")
    return Status(pending + vectors, vectors, error or None, archives)


def _items(rows: QuerySet[Any], messages: Combinable, source: str = "") -> int:
    """An archive counts as one, and anything else by its messages."""
    archive = Q(**{f"{source}kind": Source.Kind.ARCHIVE})
    at_least_one = Greatest(messages, 1, output_field=BigIntegerField())
    sums = rows.aggregate(archives=Count("pk", filter=archive), messages=Sum(at_least_one, filter=~archive))
    return int(sums["archives"] + (sums["messages"] or 0))
