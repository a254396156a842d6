"""The manifest of one of our own exports: whose each conversation is, and all that lies beside those."""

from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any
from zipfile import BadZipFile

from django.conf import settings
from django.db import transaction

from archive.imports import projects, sessions
from archive.imports.account import Entry, Kind, Omitted
from archive.imports.foreign import members, objects, text, time_of
from archive.imports.unpacking import Manifest
from archive.imports.zip_members import Member, Members
from archive.models import Import
from chat.context.personal_rules import import_personal_rule
from chat.models import LogicalSession, ModelCall, PersonalRule, Project, Prompt, SessionReport
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal
from profiles.tenants.scopes import Role


class ExportManifest:
    def __init__(self, record: Import, upload: Members, manifest: Manifest | None = None) -> None:
        self._record, self._upload = record, upload
        self._content, self._folder = (
            members(manifest and manifest.content),
            manifest.folder if manifest else "",
        )
        self._projects: dict[str, Project] = {}
        self._entries = {text(entry.get("id")): entry for entry in self._listed("conversations")}
        self._of_tenant = self._content.get("of") == "tenant"
        self._ratings = defaultdict[str, list[dict[str, Any]]](list)

    @cached_property
    def _members(self) -> dict[str, Principal]:
        """Those by whose email a tenant's export is given out, if an admin uploaded it."""
        if not (self._record.for_tenant and self._of_tenant):
            return {}
        writers = Principal.objects.filter(is_active=True).exclude(role=Role.AUDITOR).select_related("user")
        return {person.user.email: person for person in writers if person.user}

    def owner_of(self, listed: dict[str, Any], role: str = "owner") -> Principal:
        """Finds the member that an entry names. The uploader gets what belongs to nobody here."""
        return self._members.get(text(listed.get(role)), self._record.owner)

    def entry_of(self, file_name: str) -> dict[str, Any]:
        return self._entries.get(PurePosixPath(file_name).name.partition(".")[0], {})

    def project_of(self, listed: dict[str, Any]) -> Project | None:
        """Finds what a conversation's project became, if that has the same owner."""
        project = self._projects.get(text(listed.get("project")))
        return project if project and project.owner_id == self.owner_of(listed).id else None

    def ratings_of(self, listed: dict[str, Any]) -> list[dict[str, Any]]:
        """Lists what a conversation's owner thought of its answers."""
        return self._ratings[text(listed.get("id"))]

    def store(self) -> Entry:
        """Stores all but the conversations. What is here already is left as it is."""
        entry = Entry()
        for listed in self._listed("projects"):
            owner = self.owner_of(listed)
            project = projects.store(owner, listed, self._read, entry, extend=self.may_steer(owner))
            self._projects[text(listed.get("id"))] = project
        for listed in self._listed("prompts"):
            self._prompt(listed, entry)
        for listed in self._listed("personal_rules"):
            self._personal_rule(listed, entry)
        for listed in self._listed("sessions"):
            self._session(listed, entry)
        for listed in self._listed("reported_sessions"):
            self._member(listed.get("reports_file"))
            if not SessionReport.objects.filter(
                author=self._record.owner, session__key=text(listed.get("key"))
            ).exists():
                entry.omitted.append(
                    Omitted(Kind.SETTING, "Your reports to a colleague's session", text(listed.get("key")))
                )
        for listed in self._listed("ratings"):
            rated = self._entries.get(text(listed.get("conversation")))
            if rated and rated.get("owner") == listed.get("principal"):
                self._ratings[text(rated.get("id"))].append(listed)
            else:
                who = text(listed.get("principal"))
                entry.omitted.append(Omitted(Kind.SETTING, "A rating in a colleague's conversation", who))
        self._name_what_is_missing(entry)
        return entry

    def _listed(self, name: str) -> list[dict[str, Any]]:
        return objects(self._content.get(name))

    def may_steer(self, owner: Principal) -> bool:
        """An import must not start to steer the chats and agents of a colleague who is at work here."""
        return owner == self._record.owner or not (
            owner.entered_at or ModelCall.objects.filter(principal=owner).exists()
        )

    def _prompt(self, listed: dict[str, Any], entry: Entry) -> None:
        same = {
            "owner": self.owner_of(listed),
            "name": text(listed.get("name"))[:200],
            "text": text(listed.get("text")),
        }
        if not Prompt.objects.filter(**same).exists():
            prompt = Prompt(tenant_id=self._record.tenant_id, **same, shared=listed.get("shared") is True)
            prompt.created_at = time_of(listed.get("created_at")) or prompt.created_at
            with transaction.atomic():
                prompt.save(force_insert=True)
            entry.arrived["prompts"] += 1

    def _personal_rule(self, listed: dict[str, Any], entry: Entry) -> None:
        owner, rule = self.owner_of(listed), text(listed.get("text"))
        if PersonalRule.objects.filter(owner=owner, text=rule).exists():
            return
        if self._of_tenant and text(listed.get("owner")) not in self._members:
            # A stranger's rules must not come to hold in the uploader's chats.
            entry.omitted.append(
                Omitted(Kind.SETTING, "A personal rule of someone else", text(listed.get("owner")))
            )
        elif not self.may_steer(owner):
            entry.problems.append(
                (str(owner), "A personal rule was left out: only this member can add one now.")
            )
        elif import_personal_rule(owner, rule):
            entry.arrived["personal_rules"] += 1
        else:
            entry.omitted.append(
                Omitted(Kind.SETTING, f"A personal rule that is here or is too much: {rule}", str(owner))
            )

    def _session(self, listed: dict[str, Any], entry: Entry) -> None:
        creator, key = self.owner_of(listed, "creator"), text(listed.get("key"))
        reports = self._member(listed.get("reports_file"))

        def author_of(email: str) -> Principal | None:
            return (
                self._members.get(email)
                if self._of_tenant
                else creator
                if email == listed.get("creator")
                else None
            )

        here = LogicalSession.objects.filter(creator=creator, key=key).first()
        if here and not self.may_steer(creator):
            if str(here.id) != listed.get("id") and here.updated_at != time_of(listed.get("updated_at")):
                entry.omitted.append(
                    Omitted(Kind.SETTING, f"Only {creator} can change this session now.", key)
                )
            return
        try:
            session = sessions.store(creator, listed, entry)
            if reports:
                sessions.store_reports(session, reports, author_of, entry)
            else:
                entry.omitted.append(Omitted(Kind.FILE_MISSING, "The session's reports", key))
        except Refusal as refusal:
            entry.omitted.append(Omitted(Kind.SETTING, f"The session was refused: {refusal.message}", key))
        except BadZipFile:
            entry.omitted.append(
                Omitted(Kind.FILE_MISSING, "The session's reports are damaged in the ZIP.", key)
            )

    def _name_what_is_missing(self, entry: Entry) -> None:
        """Names the conversations that are listed, and whose file the export or a repacking has lost."""
        held = {member.name.partition(".")[0] for member in self._upload.all} if self._entries else set()
        for id, listed in self._entries.items():
            if id not in held:
                entry.problems.append(
                    (text(listed.get("title")), "The export lists it, but does not hold it.")
                )

    def _member(self, name: object) -> Member | None:
        return self._upload.at(self._folder + name) if isinstance(name, str) else None

    def _read(self, name: object) -> bytes | None:
        member = self._member(name)
        return (
            member.read(4 * settings.XSESSION_MAX_ATTACHMENT_BYTES) if member else None
        )  # four bytes a character
