"""Runs this process's claimed jobs on the loop, and keeps their leases."""

import asyncio
import logging
import threading
from typing import Any
from uuid import UUID

from django.db import close_old_connections

from chat import bus, log_context, metrics, runtime
from chat.jobs import leases, queue, retries
from chat.jobs.kinds import KINDS, Running
from chat.jobs.tenant_queue import TenantQueue
from chat.models import Job
from profiles.tenants.scoping import tenant_scope

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 0.8
MOST_JOBS = 2000


class Worker:
    def __init__(self) -> None:
        self.draining = False
        self._jobs: dict[asyncio.Task[None], Running] = {}
        self._waiting = TenantQueue(MOST_JOBS)
        # A thread of its own: a queue of other database work must not cost the leases.
        self._in_lease_thread = runtime.Threads("leases", 1)

    async def start(self) -> None:
        bus.subscribe(bus.WORKERS, self._on_broadcasts)
        runtime.spawn(runtime.repeat(self._renew, seconds=CHECKPOINT_SECONDS))
        runtime.spawn(runtime.repeat(lambda: asyncio.to_thread(metrics.announce_worker), seconds=3))
        threading.Thread(target=self._claim_for_ever, name="claims", daemon=True).start()

    def take(self, *, tenant_id: UUID, job_id: UUID) -> None:
        """Queues a job to be claimed. It is called on Celery's thread, which is free again at once."""
        if not self.draining:
            self._waiting.add(tenant_id, job_id)
            return
        queue.wake(queue.TASK, str(tenant_id), str(job_id))
        # Celery has this one thread, so holding it keeps any further message for the other workers.
        threading.Event().wait()

    def runs(self, kind: str, conversation_id: UUID) -> bool:
        jobs = (running.job for running in self._jobs.values())
        return any(job.kind == kind and job.conversation_id == conversation_id for job in jobs)

    async def drain(self) -> None:
        """Claims nothing more, and returns once every job has ended or been handed over."""
        self.draining = True
        for running in self._jobs.values():
            running.leaving = True
        for ids in self._waiting.clear():
            await runtime.in_database(queue.wake, queue.TASK, *map(str, ids))
        while not self._waiting.idle():  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def close(self) -> None:
        """Saves what has arrived, and leaves the unfinished jobs to the next sweep."""
        self.draining = True
        await self._renew()
        unfinished = [running.job for running in self._jobs.values()]
        for task in self._jobs:
            task.cancel()
        self._jobs.clear()
        await self._in_lease_thread(leases.release, unfinished)
        await asyncio.to_thread(metrics.flush)

    def _claim_for_ever(self) -> None:
        while ids := self._waiting.next():
            claimed, (tenant_id, job_id) = None, ids
            try:
                close_old_connections()
                with tenant_scope(tenant_id):
                    claimed = None if self.draining else leases.claim(job_id)
            except Exception:
                logger.exception("Could not start job %s", job_id)
                _count_failure(tenant_id, job_id, None)
            if claimed:
                runtime.loop().call_soon_threadsafe(self._launch, *claimed)
            else:
                self._waiting.done(tenant_id)

    def _launch(self, job: Job, begun: Any) -> None:
        running = Running(job, leaving=self.draining)
        if job.stop_requested:
            running.stop.set()
        task = runtime.spawn(self._run(running, begun))
        self._jobs[task] = running
        task.add_done_callback(lambda task: self._forget(task, job))

    def _forget(self, task: asyncio.Task[None], job: Job) -> None:
        self._jobs.pop(task, None)
        self._waiting.done(job.tenant_id)

    async def _run(self, running: Running, begun: Any) -> None:
        job = running.job
        log_context.ids.set({"tenant_id": str(job.tenant_id), f"{job.kind}_id": str(job.subject_id)})
        try:
            with tenant_scope(job.tenant_id):
                await KINDS[job.kind].run(running, begun)
        except leases.LeaseLost:
            pass
        except Exception:
            logger.exception("The %s job %s failed", job.kind, job.id)
            await runtime.in_database(_count_failure, job.tenant_id, job.id, job.lease)

    async def _renew(self) -> None:
        jobs = dict(self._jobs)
        if not jobs:
            return
        checkpoints = {
            running.job.id: save
            for running in jobs.values()
            if running.checkpoint and (save := running.checkpoint())
        }
        held = await self._in_lease_thread(
            leases.renew, [running.job for running in jobs.values()], checkpoints
        )
        for task, running in jobs.items():
            if running.job.id not in held:
                task.cancel()
            elif held[running.job.id].tenant_suspended:
                # A model's call ends. A long job is handed back, and nobody claims it before the resumption.
                running.stop.set()
                running.leaving = True
            elif held[running.job.id].stop_requested:
                running.stop.set()

    def _on_broadcasts(self, broadcasts: list[bus.Broadcast]) -> None:
        stopped = {broadcast["stop"] for broadcast in broadcasts}
        for running in self._jobs.values():
            if str(running.job.id) in stopped:
                running.stop.set()


def _count_failure(tenant_id: UUID, job_id: UUID, lease: UUID | None) -> None:
    try:
        with tenant_scope(tenant_id):
            retries.after_error(job_id, lease)
    except Exception:
        logger.exception("Could not put off job %s, which the sweeper will find", job_id)


worker = Worker()
