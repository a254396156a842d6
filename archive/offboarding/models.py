from django.db import models

from profiles.tenants.models import Principal, PublicRow


class Part(models.TextChoices):
    """What an admin can choose to hand over."""

    PROJECTS = "projects", "Shared projects"
    PROFILES = "profiles", "Shared model profiles"
    TOOL_SERVERS = "tool_servers", "Shared tool servers"
    PROMPTS = "prompts", "Shared prompts"
    SESSIONS = "sessions", "Shared sessions"
    CONVERSATIONS = "conversations", "Conversations, archives and private projects"


SHARED_PARTS = [part.value for part in Part if part != Part.CONVERSATIONS]


class Offboarding(PublicRow):
    """One hand-over of a member's things to one receiver."""

    class Status(models.TextChoices):
        REQUESTED = "requested", "Waits for a second admin"
        RUNNING = "running", "Running"
        STOPPED = "stopped", "Stopped"
        DONE = "done", "Done"

    OPEN = (Status.REQUESTED, Status.RUNNING)

    member = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    receiver = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    parts = models.JSONField(default=list)
    reason = models.TextField(blank=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.REQUESTED)
    requested_by = models.ForeignKey(Principal, models.PROTECT, related_name="+", db_index=False)
    approved_by = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    # Counts: of what has changed hands, by part; and of what could not, by the code of the cause.
    handed = models.JSONField(default=dict)
    skipped = models.JSONField(default=dict)
    # Conversations are taken in the order of their ids. This is the last that was taken up.
    last_id = models.UUIDField(null=True)
    # By id, those that are on their way: {step, stored_at}. The time is null unless it was archived.
    moving = models.JSONField(default=dict)
    # Why it stops early, as a code.
    problem = models.CharField(max_length=32, blank=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["member"],
                condition=models.Q(status__in=["requested", "running"]),
                name="one_open_offboarding",
            )
        ]

    def __str__(self) -> str:
        return f"Offboarding of {self.member}"
