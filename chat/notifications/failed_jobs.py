"""Telling a person that a job of theirs was given up, or keeps failing."""

from typing import Any

from django.dispatch import receiver

from chat.jobs import retries
from chat.models import Conversation, Job
from chat.notifications.notify import Kind, notify

UNTOLD = ("title", "import")
"""A title falls back on the first words. An import tells of its own end, whatever the cause."""


@receiver(retries.job_failed)
def _job_failed(job: Job, conversation: Conversation | None, retrying: bool, **kwargs: Any) -> None:
    if job.kind not in UNTOLD and not job.stop_requested:
        tell_of_failure(job, conversation, retrying=retrying)


def tell_of_failure(job: Job, conversation: Conversation | None, *, retrying: bool) -> None:
    # A mail about a mail that failed would fail too, and so on for ever.
    notify(
        Kind.JOB_FAILED,
        to=[job.principal_id],
        about=conversation or job.principal,
        mail=job.kind != "mail",
        job=job.kind,
        retrying=retrying,
    )
