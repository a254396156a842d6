"""Indexes what is too much for the transaction that stored it, in short transactions of its own.

Whoever adds to the backlog works it off after its commit. Should that process die, any other goes on.
"""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.index import rows
from chat.index.passages import prepare
from chat.index.readers import READERS
from chat.index.rows import Said
from chat.models import Backlog, Passage, Source
from chat.models.locks import lock_conversation
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants, tenant_scope

logger = logging.getLogger(__name__)

HEAD_START = timedelta(seconds=10)
"""How long others leave a run to the process that is at it."""
LONGEST_REST_SECONDS = 3600


def add(source: Source, first_seq: int, last_seq: int, start: int = 0, *, seconds: float = math.inf) -> None:
    """Has these indexed once the caller's transaction commits: by its thread, for up to `seconds`."""
    run = Backlog.objects.create(
        tenant_id=source.tenant_id,
        source=source,
        first_seq=first_seq,
        last_seq=last_seq,
        start=start,
        due_at=timezone.now() + HEAD_START,
    )
    transaction.on_commit(lambda: work_off(run, time.monotonic() + seconds))


def work_off_due(*, seconds: float) -> bool:
    """Works for about that long, in any tenant. Returns whether there was anything to do."""
    deadline, worked = time.monotonic() + seconds, False
    while time.monotonic() < deadline:
        with all_tenants():
            run = next(iter(_first_due(timezone.now())), None)
        if run is None:
            break
        # Of the processes that picked it, one gets it.
        with tenant_scope(run.tenant_id), transaction.atomic():
            ours = Backlog.objects.filter(pk=run.pk, due_at=run.due_at).update(
                due_at=timezone.now() + HEAD_START
            )
        if ours:
            work_off(run, deadline)
        worked = True
    return worked


@prepared.select
def _first_due(now: datetime) -> QuerySet[Backlog]:
    return Backlog.objects.filter(due_at__lte=now).select_related("source").order_by("due_at")[:1]


def work_off(run: Backlog, deadline: float = math.inf) -> None:
    """Indexes the run. If that fails, as when an archive's storage is away, it is tried again later."""
    with tenant_scope(run.tenant_id):
        try:
            for _ in _steps(run):
                if time.monotonic() > deadline:
                    _put_off(run, seconds=0)
                    return
                # Python's locks are not fair: without a pause, waiting writers would not get their turn.
                time.sleep(0.002)
        except Exception as error:
            logger.warning("Indexing %s failed, and will be tried again: %r", run.source_id, error)
            run.failures += 1
            _put_off(run, seconds=min(2 ** min(run.failures, 20), LONGEST_REST_SECONDS))


def lock(source: Source) -> None:
    """Takes the lock under which a source's passages and vectors are written."""
    if source.conversation_id:
        lock_conversation(source.conversation_id)


def _put_off(run: Backlog, *, seconds: float) -> None:
    with transaction.atomic():
        due_at = timezone.now() + timedelta(seconds=seconds)
        Backlog.objects.filter(pk=run.pk).update(due_at=due_at, failures=run.failures)


def _steps(run: Backlog) -> Iterator[None]:
    """Indexes the run, and yields between two transactions. A long text is read only once."""
    read = READERS[run.source.kind].run
    texts, through = read(run.source, run.first_seq, run.last_seq)
    while _step(run, texts, through):
        yield
        if run.start:
            texts = texts[-1:]
        else:
            texts, through = read(run.source, run.first_seq, run.last_seq)


def _step(run: Backlog, texts: Sequence[Said], through: int) -> bool:
    """Cuts some text with no lock, and then replaces its passages. Returns whether more is left."""
    source = run.source
    prepared = [prepare(said.text, run.start if said.seq == run.first_seq else 0) for said in texts]
    # Only a run's last text can be long enough to leave a rest.
    seq, start = (texts[-1].seq, rest) if texts and (rest := prepared[-1].rest) else (through + 1, 0)
    passages = list(rows.build(source, zip(texts, (each.cuts for each in prepared), strict=True)))
    stored = Passage.objects.filter(source=source)
    # Each is one range of the index, however many passages a message has.
    if seq == run.first_seq:
        ranges = [Q(seq=seq, start__gte=run.start, start__lt=start)]
    else:
        ranges = [
            Q(seq=run.first_seq, start__gte=run.start),
            Q(seq__gt=run.first_seq, seq__lt=seq),
            *([Q(seq=seq, start__lt=start)] if start else []),
        ]
    with transaction.atomic():
        lock(source)
        unmoved = Backlog.objects.filter(pk=run.pk, first_seq=run.first_seq, start=run.start)
        if not unmoved.update(first_seq=seq, start=start, due_at=timezone.now() + HEAD_START):
            return False
        for replaced in ranges:
            rows.delete(source.id, stored.filter(replaced))
        rows.insert(source, passages)
        if seq > run.last_seq:
            Backlog.objects.filter(pk=run.pk).delete()
    run.first_seq, run.start = seq, start
    return seq <= run.last_seq
