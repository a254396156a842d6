"""The manifest of one of our own exports: whose each conversation is, and their projects and prompts."""

from pathlib import PurePosixPath
from typing import Any

from django.db import transaction

from archive.imports.foreign import members, objects, text
from archive.models import Import
from chat.files.extraction import tidy_name
from chat.models import Project, ProjectFile, Prompt
from chat.projects.projects import MOST_FILES
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Role


class Belongings:
    def __init__(self, job: Import, manifest: object = None) -> None:
        self._job, self._manifest = job, members(manifest)
        self._projects: dict[str, Project] = {}
        self._entries = {
            text(entry.get("id")): entry for entry in objects(self._manifest.get("conversations"))
        }
        writers = Principal.objects.filter(is_active=True).exclude(role=Role.AUDITOR).select_related("user")
        to_members = job.for_tenant and self._manifest.get("of") == "tenant"
        self._members = {person.user.email: person for person in writers if person.user} if to_members else {}

    def owner_of(self, entry: dict[str, Any]) -> Principal:
        """The uploader gets what belongs to nobody here."""
        return self._members.get(text(entry.get("owner")), self._job.owner)

    def entry_of(self, file_name: str) -> dict[str, Any]:
        return self._entries.get(PurePosixPath(file_name.replace("\\", "/")).name.partition(".")[0], {})

    def project_of(self, entry: dict[str, Any]) -> Project | None:
        project = self._projects.get(text(entry.get("project")))
        return project if project and project.owner_id == self.owner_of(entry).id else None

    def store(self) -> None:
        """What is here already is left as it is."""
        for entry in objects(self._manifest.get("projects")):
            self._projects[text(entry.get("id"))] = self._project(entry)
        for entry in objects(self._manifest.get("prompts")):
            same = self._owned(entry) | {"text": text(entry.get("text"))}
            if not Prompt.objects.filter(**same).exists():
                with transaction.atomic():
                    Prompt.objects.create(**same, shared=entry.get("shared") is True)

    def _owned(self, entry: dict[str, Any]) -> dict[str, Any]:
        return {
            "tenant_id": self._job.tenant_id,
            "owner": self.owner_of(entry),
            "name": text(entry.get("name"))[:200],
        }

    @transaction.atomic
    def _project(self, entry: dict[str, Any]) -> Project:
        same = self._owned(entry) | {"system_prompt": text(entry.get("system_prompt"))}
        if project := Project.objects.filter(**same).first():
            return project
        rules = entry["rules"] if isinstance(entry.get("rules"), list) else []
        project = Project.objects.create(**same, rules=list(filter(None, map(text, rules))))
        for file in objects(entry.get("files"))[:MOST_FILES]:
            words = text(file.get("text"))
            ProjectFile.objects.create(
                tenant_id=project.tenant_id,
                project=project,
                name=tidy_name(text(file.get("name"))),
                characters=len(words),
                text=words,
            )
        return project
