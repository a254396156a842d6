"""The manifest of one of our own exports: whose each conversation is, and their projects and prompts."""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from archive.imports.foreign import members, objects, text
from archive.imports.unpacking import ZIP_ERRORS, Manifest
from archive.models import Import
from chat.context.personal_rules import import_personal_rule
from chat.files import blobs
from chat.files.extraction import tidy_name
from chat.models import ModelCall, PersonalRule, Project, ProjectFile, Prompt
from chat.projects.files import MOST_FILES, adopt, files_of
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Role


class ExportManifest:
    def __init__(self, job: Import, manifest: Manifest | None = None) -> None:
        self._job, self._manifest = job, members(manifest and manifest.content)
        self._open_member = manifest.open_member if manifest else None
        self.problems: list[tuple[str, str]] = []
        """A name and a sentence for each thing that `store` left out."""
        self._projects: dict[str, Project] = {}
        self._entries = {
            text(entry.get("id")): entry for entry in objects(self._manifest.get("conversations"))
        }
        writers = Principal.objects.filter(is_active=True).exclude(role=Role.AUDITOR).select_related("user")
        to_members = job.for_tenant and self._manifest.get("of") == "tenant"
        self._members = {person.user.email: person for person in writers if person.user} if to_members else {}

    def owner_of(self, entry: dict[str, Any]) -> Principal:
        """Finds the member that an entry names. The uploader gets what belongs to nobody here."""
        return self._members.get(text(entry.get("owner")), self._job.owner)

    def entry_of(self, file_name: str) -> dict[str, Any]:
        return self._entries.get(PurePosixPath(file_name.replace("\\", "/")).name.partition(".")[0], {})

    def project_of(self, entry: dict[str, Any]) -> Project | None:
        project = self._projects.get(text(entry.get("project")))
        return project if project and project.owner_id == self.owner_of(entry).id else None

    def store(self) -> None:
        """Stores the projects and the prompts. What is here already is left as it is."""
        for entry in objects(self._manifest.get("projects")):
            self._projects[text(entry.get("id"))] = self._project(entry)
        for entry in objects(self._manifest.get("prompts")):
            same = self._owned(entry) | {"text": text(entry.get("text"))}
            if not Prompt.objects.filter(**same).exists():
                with transaction.atomic():
                    Prompt.objects.create(**same, shared=entry.get("shared") is True)
        for entry in objects(self._manifest.get("personal_rules")):
            # A stranger's rules must not come to hold in the uploader's chats.
            if self._manifest.get("of") != "tenant" or text(entry.get("owner")) in self._members:
                self._personal_rule(self.owner_of(entry), text(entry.get("text")))

    def _personal_rule(self, owner: Principal, rule: str) -> None:
        """Stores a rule, unless it would start to steer the chats of a colleague who is at work here."""
        at_work = owner.entered_at or ModelCall.objects.filter(principal=owner).exists()
        if owner == self._job.owner or not at_work:
            import_personal_rule(owner, rule)
        elif not PersonalRule.objects.filter(owner=owner, text=rule).exists():
            self.problems.append(
                (str(owner), "A personal rule was left out: only this member can add one now.")
            )

    def _owned(self, entry: dict[str, Any]) -> dict[str, Any]:
        return {
            "tenant_id": self._job.tenant_id,
            "owner": self.owner_of(entry),
            "name": text(entry.get("name"))[:200],
        }

    def _project(self, entry: dict[str, Any]) -> Project:
        same = self._owned(entry) | {"system_prompt": text(entry.get("system_prompt"))}
        rules = entry["rules"] if isinstance(entry.get("rules"), list) else []
        project = Project(**same, rules=list(filter(None, map(text, rules))))
        with ExitStack() as held:
            files = list(self._files(project, objects(entry.get("files")), held))
            for here in Project.objects.filter(**same):
                if (here.rules, _contents(files_of(here))) == (project.rules, _contents(files)):
                    return here
            with transaction.atomic():
                blobs.require(id for file in files for id in (file.original_id, file.extracted_id))
                project.save(force_insert=True)
                adopt(project, files)
        return project

    def _files(
        self, project: Project, entries: list[dict[str, Any]], held: ExitStack
    ) -> Iterator[ProjectFile]:
        # A file may be there twice: as it was read, and as a replacement that was not.
        if len(entries) > 2 * MOST_FILES:
            self.problems.append((project.name, f"Only its first {2 * MOST_FILES:,} files were taken."))
        for entry in entries[: 2 * MOST_FILES]:
            file = ProjectFile(
                tenant_id=project.tenant_id, project=project, name=tidy_name(text(entry.get("name")))
            )
            file.media_type, original = (
                text(entry.get("media_type"))[:100],
                self._member(entry.get("original_file")),
            )
            # Release 0.1.0 wrote the text into the manifest.
            data = text(entry["text"]).encode() if "text" in entry else self._member(entry.get("text_file"))
            if data is None and original:
                file.status, data = ProjectFile.Status.READING, b""
            if data is None:
                self.problems.append(
                    (project.name, f"Its file {file.name} is not in the export, or is too large.")
                )
                continue
            words = text(data.decode(errors="replace"))
            file.characters = len(words)
            if isinstance(warnings := entry.get("warnings"), list):
                file.warnings = list(filter(None, map(text, warnings)))
            file.extracted = held.enter_context(blobs.reserved(project.tenant_id, io.BytesIO(words.encode())))
            if original:
                file.original = held.enter_context(blobs.reserved(project.tenant_id, io.BytesIO(original)))
            yield file

    def _member(self, name: object) -> bytes | None:
        largest = 4 * settings.XSESSION_MAX_ATTACHMENT_BYTES  # a character takes up to four
        if self._open_member and isinstance(name, str):
            with suppress(KeyError, *ZIP_ERRORS), self._open_member(name) as member:
                if len(data := member.read(largest + 1)) <= largest:
                    return data
        return None


def _contents(files: Iterable[ProjectFile]) -> set[tuple[str, UUID]]:
    """The files' names and contents. Equal contents are one blob, so its id stands for them."""
    return {(file.name, file.original_id or file.extracted_id) for file in files}
