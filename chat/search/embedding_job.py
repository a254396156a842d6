"""Makes the vectors of passages in the background, and deletes those that are no longer wanted."""

import asyncio
import time
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from chat import runtime
from chat.index import backlog
from chat.jobs import periodic
from chat.models import Conversation, MemorySettings, Message, Passage, Sketch, Source, Vector
from chat.provider import ProviderError
from chat.search import excerpts
from chat.search.choices import not_left_out
from chat.search.embeddings import Model, model_of
from chat.search.excerpts import Pointer
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants, tenant_scope
from profiles.tenants.suspension import NOT_SUSPENDED

BATCH = 32
BATCH_SECONDS = 120
SHARE_SECONDS = 10
"""How long one person's passages are worked on before the next person's."""
AT_ONCE = 4
LONGEST_REST_SECONDS = 600
REST_FACTOR = 30
UNREADABLE = "An archive could not be read."
STORAGE_REST_SECONDS = 30

_thread = runtime.Threads("embedding", 1)


def unembedded(model: Model) -> QuerySet[Source]:
    """The person's sources that lack some vectors."""
    readable = Q(conversation__status=Conversation.Status.ACTIVE) | Q(
        conversation__status=Conversation.Status.ARCHIVED, kind=Source.Kind.ARCHIVE
    )
    lacking = Q(embed_from__isnull=False) | ~Q(embedded_with=model.key)
    return Source.objects.filter(readable, lacking, not_left_out("conversation__"), scope=model.principal_id)


async def fill() -> None:
    """The background step. It works for a few people at a time, until none has passages that wait."""
    started = time.monotonic()
    while await _thread(_drop_unwanted):
        started = time.monotonic()
    while claimed := await _thread(_claim):
        await asyncio.gather(*(_fill_for(*each) for each in claimed))
        started = time.monotonic()
    await asyncio.sleep((time.monotonic() - started) * REST_FACTOR)


@prepared.select
def _due(now: datetime) -> QuerySet[MemorySettings]:
    due = MemorySettings.objects.filter(NOT_SUSPENDED, embed_at__lte=now, principal__is_active=True)
    return due.exclude(embedding_profile=None).order_by("embed_at")


def _claim() -> list[tuple[MemorySettings, Model]]:
    now, claimed = timezone.now(), []
    with all_tenants():
        people = _due(now)
    for chosen in people:
        with tenant_scope(chosen.tenant_id):
            model, _ = model_of(chosen)
            if model and unembedded(model).exists():
                until = now + timedelta(seconds=SHARE_SECONDS + BATCH_SECONDS)
                with transaction.atomic():
                    if MemorySettings.objects.filter(pk=chosen.pk, embed_at=chosen.embed_at).update(
                        embed_at=until
                    ):
                        chosen.embed_at = until
                        claimed.append((chosen, model))
        if len(claimed) == AT_ONCE:
            break
    return claimed


async def _fill_for(chosen: MemorySettings, model: Model) -> None:
    deadline, error = time.monotonic() + SHARE_SECONDS, ""
    with tenant_scope(chosen.tenant_id):
        try:
            while time.monotonic() < deadline and (batch := await _thread(_next_batch, chosen, model)):
                source, passages, texts = batch
                async with asyncio.timeout(BATCH_SECONDS):
                    vectors = await model.embed(list(texts.values()), source.conversation_id) if texts else []
                await _thread(_store, source, model, passages, dict(zip(texts, vectors, strict=True)))
        except (ProviderError, Refusal) as failure:
            error = failure.message
        except TimeoutError:
            error = f"The model gave no answer within {BATCH_SECONDS} s."
        await _thread(_release, chosen, error)


def _next_batch(chosen: MemorySettings, model: Model) -> tuple[Source, dict[int, int], dict[int, str]] | None:
    """A source, the `seq` of some of its passages that have no vector, and the texts to embed, by id."""
    # The person may have chosen otherwise since the last batch.
    ours = MemorySettings.objects.filter(pk=chosen.pk, embed_at=chosen.embed_at).exists()
    # Archives come last, so that one which cannot be read holds up no live chat.
    source = unembedded(model).order_by("-kind", "-last_passage").first() if ours else None
    if source is None:
        return None
    if source.embedded_with != model.key:
        _drop_some(source, then=model.key)
        return Source.objects.filter(pk=source.pk).first() or source, {}, {}
    waiting = Passage.objects.filter(source=source, seq__gte=max(source.embed_from or 0, 1))
    lacking = waiting.filter(~Exists(Vector.objects.filter(pk=OuterRef("pk")))).order_by("seq", "start")
    pointers = {
        pk: Pointer(source.id, *place)
        for pk, *place in lacking.values_list("pk", "seq", "start", "end")[:BATCH]
    }
    if not pointers:
        with transaction.atomic():
            Source.objects.filter(pk=source.pk, last_passage=source.last_passage).update(embed_from=None)
    found = excerpts.read(source.scope, pointers.values(), most_bytes=2**40)
    if pointers and not found and unembedded(model).filter(pk=source.pk, kind=Source.Kind.ARCHIVE).exists():
        raise Refusal("storage_error", UNREADABLE)
    # Tools' results are most of the bytes and little of the meaning. Words still find them.
    said = {pk: found[pointer].said for pk, pointer in pointers.items() if pointer in found}
    texts = {
        pk: each.text for pk, each in said.items() if each.role != Message.Role.TOOL and each.text.strip()
    }
    return source, {pk: pointer.seq for pk, pointer in pointers.items()}, texts


def _store(
    source: Source, model: Model, passages: dict[int, int], embeddings: dict[int, list[float]]
) -> None:
    if not passages:
        return
    from chat.search import vectors

    with transaction.atomic():
        backlog.lock(source)
        same = Source.objects.filter(pk=source.pk, embedded_with=model.key)
        lacking = Passage.objects.filter(~Exists(Vector.objects.filter(pk=OuterRef("pk"))), pk__in=passages)
        ids = list(lacking.values_list("pk", flat=True)) if same.exists() else []
        # An empty vector says that the passage needs none.
        Vector.objects.bulk_create(
            Vector(tenant_id=source.tenant_id, passage_id=id) for id in ids if id not in embeddings
        )
        if embedded := [id for id in ids if id in embeddings]:
            vectors.store(source, model.key, embedded, [embeddings[id] for id in embedded])
        # If passages were added meanwhile, they may lie before these.
        same.filter(last_passage=source.last_passage).update(embed_from=max(passages.values()))


@transaction.atomic
def _release(chosen: MemorySettings, error: str) -> None:
    failures = chosen.embedding_failures + 1 if error else 0
    rest = min(2 ** min(failures, 20), LONGEST_REST_SECONDS) if error else 0
    if error == UNREADABLE:
        # The model is not at fault, so turns go on asking it.
        failures, rest = 0, STORAGE_REST_SECONDS
    MemorySettings.objects.filter(pk=chosen.pk, embed_at=chosen.embed_at).update(
        embedding_error=error, embedding_failures=failures, embed_at=timezone.now() + timedelta(seconds=rest)
    )


@prepared.select
def _unwanted() -> QuerySet[Source]:
    former = MemorySettings.objects.filter(embedding_profile=None).values("pk")
    return Source.objects.filter(scope__in=former).exclude(embedded_with="")[:1]


def _drop_unwanted() -> bool:
    """Deletes some vectors of those who no longer have a model. Returns whether there were any."""
    with all_tenants():
        unwanted = _unwanted()
    for source in unwanted:
        with tenant_scope(source.tenant_id):
            _drop_some(source, then="")
    return bool(unwanted)


@transaction.atomic
def _drop_some(source: Source, *, then: str) -> None:
    """Deletes some of the source's vectors. Once none is left, it is marked as the model `then`'s."""
    backlog.lock(source)
    Sketch.objects.filter(source=source).delete()
    ids = list(Vector.objects.filter(passage__source=source).values_list("pk", flat=True)[:2000])
    Vector.objects.filter(pk__in=ids).delete()
    Source.objects.filter(pk=source.pk).update(embedded_with="dropping" if ids else then, embed_from=0)


periodic.register(fill, seconds=1)
