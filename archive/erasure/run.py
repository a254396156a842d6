"""One attempt at an erasure, and the transaction in which each of its removals is made."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from archive.erasure import scope
from archive.erasure.models import Erasure
from archive.holds.safeguard import lock_safeguard
from archive.holds.stops import Stop
from archive.retention.models import Hold, Policy, Review
from chat.jobs import leases
from chat.jobs.steps import Steps
from chat.models import Conversation, Job
from chat.models.locks import lock_conversation
from profiles.tenants.models import Group

PAUSE_SECONDS = 0.1


class Kept(Exception):
    """A hold, a least age or a keep-until date has come in since the erasure began."""

    def __init__(self, stops: list[Stop]) -> None:
        self.stops = stops


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.erasure = Erasure.objects.select_related("member").get(pk=job.subject_id)
        self.member_id = self.erasure.member_id
        self._cleared_under: object = None

    @contextmanager
    def removing(self, conversation_id: UUID | None = None) -> Iterator[Conversation | None]:
        """A fenced transaction in which nothing keeps the member's content. Raises `Kept` otherwise."""
        with transaction.atomic():
            conversation = lock_conversation(conversation_id) if conversation_id else None
            lock_safeguard(self.job.tenant_id)
            # What the rules cover takes far longer to find than whether they have changed.
            if (rules := _rules_in_force()) != self._cleared_under:
                if stops := scope.stops_for(self.member_id):
                    raise Kept(stops)
                self._cleared_under = rules
            with leases.held(self.job):
                yield conversation

    def note(self, **values: object) -> None:
        """Saves something on the erasure's row."""
        with leases.held(self.job):
            Erasure.objects.filter(pk=self.erasure.pk).update(**values)
        vars(self.erasure).update(values)


def pause() -> Steps:
    """A step that only gives other work the time to end."""
    time.sleep(PAUSE_SECONDS)
    yield


def _rules_in_force() -> tuple[set[object], ...]:
    least_ages = Policy.objects.filter(least_age_days__gt=0)
    return (
        set(Hold.objects.filter(lifted_at=None).values_list("pk")),
        set(least_ages.values_list("member", "group_id", "least_age_days")),
        set(Group.objects.filter(pk__in=least_ages.values("group_id")).values_list("pk", "updated_at")),
        set(Review.objects.exclude(keep_until=None).values_list("pk", "keep_until")),
    )
