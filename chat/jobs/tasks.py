from uuid import UUID

from celery import shared_task

from chat.jobs.queue import TASK
from chat.jobs.worker import worker


@shared_task(name=TASK)
def run_job(tenant_id: str, job_id: str) -> None:
    """Offers the job to this process's worker. It is safe to deliver twice: only one claim succeeds."""
    worker.take(tenant_id=UUID(tenant_id), job_id=UUID(job_id))
