"""What a person keeps beside their conversations."""

from django.db import models

from chat.models.blobs import Blob
from profiles.tenants.models import Principal, PublicRow


class Project(PublicRow):
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    system_prompt = models.TextField(blank=True)
    # A list of sentences.
    rules = models.JSONField(default=list)


class ProjectFile(PublicRow):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    characters = models.PositiveBigIntegerField()
    # Sentences on what was not read from it.
    warnings = models.JSONField(default=list)
    # The file as it was uploaded. Null for one from release 0.1.0, which kept only the text.
    original = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    # Its text, in UTF-8.
    extracted = models.ForeignKey(Blob, models.PROTECT, related_name="+")


class Prompt(PublicRow):
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    text = models.TextField()
    shared = models.BooleanField(default=False)
