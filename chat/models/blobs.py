"""What is known about the bytes of files, which lie in the storage. chat/files/blobs.py has the rules."""

from django.db import models

from profiles.tenants.models import PublicRow


class Blob(PublicRow):
    """One content, stored once for a tenant. It is kept while any foreign key points at it."""

    class State(models.TextChoices):
        WRITING = "writing"
        STORED = "stored"
        REMOVING = "removing"

    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    # Its name in the storage: recorded before the file is written, and forgotten after it is deleted.
    file = models.CharField(max_length=200)
    state = models.CharField(max_length=16, choices=State, default=State.WRITING)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sha256", "tenant"], condition=models.Q(state="stored"), name="one_stored_blob"
            )
        ]


class BlobReservation(PublicRow):
    """Keeps a blob from when it is asked for until the row that will point at it is committed."""

    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
