"""A person's inbox, their choice of mail, and the mail that waits to be sent."""

from django.db import models

from profiles.sealed import SealedField
from profiles.tenants.models import Principal, PublicRow, TenantRow


class Notification(PublicRow):
    """Holds ids, codes and numbers. Names and titles are looked up for the recipient at each reading."""

    class Kind(models.TextChoices):
        CALL_WAITING = "tool_call.waiting"
        SHARED = "share.created"
        OFFERED = "conversation.offered"
        HANDED_OVER = "offboarding.handed_over"
        HANDOVER_REQUESTED = "offboarding.requested"
        DELETION_REQUESTED = "deletion.requested"
        DELETION_DECIDED = "deletion.decided"
        REVIEW_QUEUED = "review.queued"
        QUOTA = "quota.low"
        JOB_FAILED = "job.failed"
        WEBHOOK_FAILING = "webhook.failing"

    recipient = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=32, choices=Kind)
    actor = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    # Plain ids: the outcome of a deletion outlives the conversation.
    subject_type = models.CharField(max_length=32)
    subject_id = models.UUIDField(db_index=True)
    conversation_id = models.UUIDField(null=True)
    details = models.JSONField(default=dict)
    read_at = models.DateTimeField(null=True)
    # When it is mailed, if it is still unread. Null once that is decided.
    mail_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["recipient", "-created_at"], name="notification_newest"),
            models.Index(fields=["recipient"], condition=models.Q(read_at=None), name="notification_unread"),
            models.Index(
                fields=["mail_at"], condition=models.Q(mail_at__isnull=False), name="notification_to_mail"
            ),
            models.Index(fields=["created_at"], name="notification_oldest"),
        ]


class MailChoice(TenantRow):
    """The kinds of notification that a member does not want by mail."""

    member = models.OneToOneField(Principal, models.PROTECT, related_name="+")
    declined = models.JSONField(default=list)


class Mail(PublicRow):
    """A mail that a job has yet to send. The body is sealed, since it may hold a one-time link."""

    address = models.EmailField()
    subject = models.TextField()
    sealed_body = SealedField(editable=False)
    expires_at = models.DateTimeField()
