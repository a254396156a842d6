"""The jobs that this process was woken for, handed out to the tenants in turn."""

import threading
from collections import Counter, OrderedDict
from uuid import UUID


class TenantQueue:
    """A tenant's burst waits behind itself, and leaves a quarter of the room to the others."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._waiting: OrderedDict[UUID, dict[UUID, None]] = OrderedDict()
        self._out: Counter[UUID] = Counter()
        self._changed = threading.Condition()

    def add(self, tenant_id: UUID, job_id: UUID) -> None:
        with self._changed:
            self._waiting.setdefault(tenant_id, {})[job_id] = None
            self._changed.notify()

    def next(self, timeout: float | None = None) -> tuple[UUID, UUID] | None:
        """The caller gives the place back with `done`."""
        with self._changed:
            tenant_id = self._changed.wait_for(self._whose_turn, timeout)
            if tenant_id is None:
                return None
            jobs = self._waiting.pop(tenant_id)
            del jobs[job_id := next(iter(jobs))]
            if jobs:
                self._waiting[tenant_id] = jobs
            self._out[tenant_id] += 1
            return tenant_id, job_id

    def done(self, tenant_id: UUID) -> None:
        with self._changed:
            self._out -= Counter([tenant_id])
            self._changed.notify()

    def clear(self) -> list[tuple[UUID, UUID]]:
        with self._changed:
            waiting, self._waiting = self._waiting, OrderedDict()
        return [(tenant_id, job_id) for tenant_id, jobs in waiting.items() for job_id in jobs]

    def idle(self) -> bool:
        return not self._out

    def _whose_turn(self) -> UUID | None:
        if self._out.total() >= self._room:
            return None
        return next((each for each in self._waiting if self._out[each] < self._room * 3 // 4), None)
