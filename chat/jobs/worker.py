"""Runs this process's claimed jobs on the loop, and keeps their leases."""

import asyncio
import logging
import threading
from typing import Any
from uuid import UUID

from chat import runtime
from chat.jobs import leases
from chat.jobs.kinds import KINDS, Running
from chat.models import Job
from chat.stream import bus
from profiles.tenants.scoping import tenant_scope

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 0.8
MOST_JOBS = 2000


class Worker:
    def __init__(self) -> None:
        self._jobs: dict[asyncio.Task[None], Running] = {}
        self._room = threading.Semaphore(MOST_JOBS)
        self._closing = False
        # A thread of its own: a queue of other database work must not cost the leases.
        self._in_lease_thread = runtime.Threads("leases", 1)

    async def start(self) -> None:
        bus.subscribe(bus.WORKERS, self._on_notices)
        runtime.spawn(runtime.repeat(self._renew, seconds=CHECKPOINT_SECONDS))

    def take(self, *, tenant_id: UUID, job_id: UUID) -> None:
        """Called on Celery's thread, which is free again once the loop has the job."""
        if self._closing:
            return
        self._room.acquire()
        claimed = None
        try:
            with tenant_scope(tenant_id):
                claimed = leases.claim(job_id)
        finally:
            if claimed is None:
                self._room.release()
        if claimed:
            runtime.loop().call_soon_threadsafe(self._launch, *claimed)

    async def close(self) -> None:
        """Saves what has arrived, and leaves the unfinished jobs to the next sweep."""
        self._closing = True
        await self._renew()
        unfinished = [running.job for running in self._jobs.values()]
        for task in self._jobs:
            task.cancel()
        self._jobs.clear()
        await self._in_lease_thread(leases.release, unfinished)

    def _launch(self, job: Job, begun: Any) -> None:
        running = Running(job)
        task = runtime.spawn(self._run(running, begun))
        self._jobs[task] = running
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._jobs.pop(task, None)
        self._room.release()

    async def _run(self, running: Running, begun: Any) -> None:
        try:
            with tenant_scope(running.job.tenant_id):
                await KINDS[running.job.kind].run(running, begun)
        except leases.LeaseLost:
            pass
        except Exception:
            # Its lease is renewed no more, so the sweeper finds it.
            logger.exception("The %s job %s failed", running.job.kind, running.job.id)

    async def _renew(self) -> None:
        jobs = dict(self._jobs)
        if not jobs:
            return
        checkpoints = {
            running.job.id: (running.draft, running.draft.snapshot())
            for running in jobs.values()
            if running.draft and running.draft.length > running.draft.saved_length
        }
        held = await self._in_lease_thread(
            leases.renew, [running.job for running in jobs.values()], checkpoints
        )
        for draft, row in checkpoints.values():
            draft.saved_length = len(row.content) + len(row.reasoning)
        for task, running in jobs.items():
            if running.job.id not in held:
                task.cancel()
            elif held[running.job.id]:
                running.stop.set()

    def _on_notices(self, notices: list[bus.Notice]) -> None:
        stopped = {notice["stop"] for notice in notices}
        for running in self._jobs.values():
            if str(running.job.id) in stopped:
                running.stop.set()


worker = Worker()
