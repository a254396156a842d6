from django.db import models

from profiles.tenants.models import Principal, PublicRow


class Erasure(PublicRow):
    """The erasure of one member, from the request on. Its reasons are in the audit log alone."""

    class Status(models.TextChoices):
        REQUESTED = "requested", "Waits for a second admin"
        RUNNING = "running", "Running"
        STOPPED = "stopped", "Stopped part of the way"
        DONE = "done", "Done"

    member = models.OneToOneField(Principal, models.PROTECT, related_name="+")
    status = models.CharField(max_length=16, choices=Status, default=Status.REQUESTED)
    requested_by = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    approved_by = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    # Their deleted account, until its browser sessions are deleted too.
    account_id = models.UUIDField(null=True)
    # A file in the storage that no archive names: a rewritten one before the swap, or the old one after it.
    spare_file = models.CharField(max_length=200, blank=True)
    # The SQLite file was too large to rewrite beside people's work, so that is left to the operator.
    needs_compaction = models.BooleanField(default=False)
    ended_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Erasure of {self.member}"
