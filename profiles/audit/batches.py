"""Reading a log of any length in bounded memory."""

from collections.abc import Iterator

from django.db.models import QuerySet

from profiles.audit.models import Entry

BATCH = 1000


def batches(rows: QuerySet[Entry], *, through: int) -> Iterator[list[Entry]]:
    """Reads rows oldest first, each batch in a query of its own, so that no cursor stays open."""
    rows, after = rows.filter(seq__lte=through).order_by("seq"), -1
    while batch := list(rows.filter(seq__gt=after)[:BATCH]):
        yield batch
        after = batch[-1].seq
