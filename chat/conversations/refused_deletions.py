"""Puts on record that a hold or a least age refused the deletion of a project or a session."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Model

from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal


class Blocked(Refusal):
    """The row must stay. `why` is for the audit log alone."""

    def __init__(
        self, code: str, message: str, *, row: Model, why: Mapping[str, object], **extra: object
    ) -> None:
        super().__init__(code, message, status=409, extra=extra)
        self.row, self.why = row, why


@contextmanager
def audited_if_blocked(actor: Actor, action: str) -> Iterator[None]:
    """The deletion's transaction. The audit row is written after it has been rolled back."""
    try:
        with transaction.atomic():
            yield
    except Blocked as blocked:
        actor.audit(action, blocked.row, **blocked.why)
        raise
