"""Sending mail, from a job. Whoever asks for one only writes a row, in their own transaction."""

import logging
import smtplib
from email.utils import parseaddr
from typing import Any

from django.conf import settings
from django.core import mail
from django.dispatch import receiver
from django.utils import timezone

from chat import runtime
from chat.jobs import leases, queue, retries
from chat.jobs.kinds import Kind, Running, register
from chat.models import Job, Mail
from chat.notifications.failed_jobs import tell_of_failure
from profiles.sealed import read_secret, store_secret
from profiles.tenants import mails
from profiles.tenants.models import Principal

logger = logging.getLogger(__name__)

JOB = "mail"
_in_mail_thread = runtime.Threads("mail", 2)


@receiver(mails.mail_wanted)
def _queue(letter: mails.Letter, cause: Principal, **kwargs: Any) -> None:
    row = Mail(
        tenant_id=cause.tenant_id,
        address=letter.address,
        subject=" ".join(letter.subject.split()),
        expires_at=timezone.now() + letter.lifetime,
    )
    store_secret(row, "sealed_body", letter.body)
    row.save()
    queue.enqueue_for(cause, kind=JOB, subject_id=row.id)


def smtp_connection() -> Any:
    """Django's SMTP backend, which also trusts the authorities of XSESSION_CA_FILE."""
    connection = mail.get_connection()
    if context := settings.XSESSION_ENDPOINT_POLICY.tls:
        connection.ssl_context = context
    return connection


def describe(error: OSError) -> str:
    """Names an SMTP failure without the server's own words, which may quote a link from the mail."""
    code = _reply_code(error)
    return f"{type(error).__name__} {code}" if code else type(error).__name__


def _reply_code(error: OSError) -> int:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))[0]
    return error.smtp_code if isinstance(error, smtplib.SMTPResponseException) else 0


def _send(row: Mail) -> str:
    """Returns `sent`, `refused` for good, or `later`."""
    if row.expires_at < timezone.now() or not row.sealed_body:
        return "refused"
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    # The same id in each attempt, so that a mailbox can drop the copy that a crash makes.
    headers = {"Message-ID": f"<{row.id}@{domain}>", "Auto-Submitted": "auto-generated"}
    body = read_secret(row, "sealed_body")
    try:
        mail.EmailMessage(
            row.subject, body, to=[row.address], headers=headers, connection=smtp_connection()
        ).send()
    except OSError as error:
        logger.warning("A mail was not sent: %s. Run `xsession doctor`.", describe(error))
        # Any other failure is the server's or its settings', and may be put right.
        about_this_mail = isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
        return "refused" if about_this_mail and _reply_code(error) >= 500 else "later"
    except ValueError:
        return "refused"  # an address that SMTP cannot carry
    return "sent"


def _end(job: Job, outcome: str) -> None:
    if outcome == "later":
        retries.after_error(job.id, job.lease)
        return
    with leases.held(job):
        Mail.objects.filter(pk=job.subject_id).delete()
        queue.finish(job)
        if outcome == "refused":
            tell_of_failure(job, None, retrying=False)


async def _run(running: Running, row: Mail) -> None:
    outcome = await _in_mail_thread(_send, row)
    await runtime.in_database(_end, running.job, outcome)


register(Kind(JOB, begin=lambda job, _: Mail.objects.get(pk=job.subject_id), run=_run))
