"""Limits on guessing. Tries are counted in the database, so they outlast a restart and need no Redis."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from profiles.tenants.errors import Refusal
from profiles.tenants.models import Attempt

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)

Limit = tuple[int, timedelta]
"""So many tries in so long, which is a day at most."""
Counters = Mapping[str, Sequence[Limit]]
"""What is counted, such as one account's passwords, and its limits."""

WRONG_PASSWORDS: Sequence[Limit] = [(5, 5 * MINUTE)]


def count(counters: Counters, *, message: str) -> list[Attempt]:
    """Counts one try, or refuses it with `message`. Call it outside any transaction that may roll back."""
    refusal = Refusal("rate_limited", message, status=429)
    # Asked first without writing, so that a flood of refused tries takes no lock.
    if _over_a_limit(counters, more=1):
        raise refusal
    with transaction.atomic():
        Attempt.objects.filter(created_at__lt=timezone.now() - DAY).delete()
        tries = [Attempt.objects.create(counter=_hashed(counter)) for counter in counters]
    # And again once this try is visible, so that many at once cannot all pass.
    if _over_a_limit(counters, more=0):
        _uncount(tries)
        raise refusal
    return tries


@contextmanager
def guess(counters: Counters, *, message: str) -> Iterator[None]:
    """Counts a try that stays counted only if the block raises."""
    tries = count(counters, message=message)
    yield
    _uncount(tries)


@transaction.atomic
def _uncount(tries: list[Attempt]) -> None:
    Attempt.objects.filter(pk__in=[each.pk for each in tries]).delete()


def _over_a_limit(counters: Counters, *, more: int) -> bool:
    now = timezone.now()
    return any(
        Attempt.objects.filter(counter=_hashed(counter), created_at__gt=now - period).count() + more > most
        for counter, limits in counters.items()
        for most, period in limits
    )


def _hashed(counter: str) -> str:
    # People sometimes type their password where the address goes.
    return hashlib.sha256(counter.encode(errors="replace")).hexdigest()
