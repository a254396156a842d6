"""What a person keeps beside their conversations."""

from django.db import models

from chat.models.blobs import Blob
from profiles.models import Profile
from profiles.tenants.models import Group, Principal, PublicRow, TenantRow


class Project(PublicRow):
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    system_prompt = models.TextField(blank=True)
    # A list of sentences.
    rules = models.JSONField(default=list)
    # What a new conversation starts with, as far as its owner may use them. The servers are a list of ids.
    profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="+")
    tool_servers = models.JSONField(default=list)


class ProjectFile(PublicRow):
    """A document of a project. Once it is ready it never changes: a replacement is a new row."""

    class Status(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    status = models.CharField(max_length=16, choices=Status, default=Status.READY)
    # Why it could not be read.
    error = models.TextField(blank=True)
    uploader = models.ForeignKey(Principal, models.PROTECT, null=True, related_name="+", db_index=False)
    # Its uploader meant to wait until it was read, so their next turn in the project does.
    awaited = models.BooleanField(default=False)
    # The file of another name that it takes the place of, once it is read.
    replaces = models.UUIDField(null=True)
    media_type = models.CharField(max_length=100, blank=True)
    characters = models.PositiveBigIntegerField()
    # Sentences on what was not read from it.
    warnings = models.JSONField(default=list)
    # The file as it was uploaded. Null for one from release 0.1.0, which kept only the text.
    original = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    # Its text, in UTF-8. Empty unless it is ready.
    extracted = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["project", "status", "created_at"], name="project_file_status"),
            models.Index(fields=["project", "name"], name="project_file_name"),
            models.Index(fields=["uploader", "status"], name="project_file_uploader"),
        ]


class Prompt(PublicRow):
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    text = models.TextField()
    shared = models.BooleanField(default=False)
    groups: "models.ManyToManyField[Group, PromptGroup]" = models.ManyToManyField(
        Group, through="PromptGroup", related_name="+"
    )


class PromptGroup(TenantRow):
    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="+", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "group"], name="one_prompt_group")]
