"""What a person keeps beside their conversations."""

from django.db import models

from profiles.tenants.models import Principal, PublicRow


class Project(PublicRow):
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    system_prompt = models.TextField(blank=True)
    # A list of sentences.
    rules = models.JSONField(default=list)


class ProjectFile(PublicRow):
    """Only a document's text is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    characters = models.PositiveBigIntegerField()
    text = models.TextField()


class Prompt(PublicRow):
    owner = models.ForeignKey(Principal, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    text = models.TextField()
    shared = models.BooleanField(default=False)
