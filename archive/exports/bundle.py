"""All that a person or a tenant owns, as a ZIP that is written while it is downloaded."""

import io
import json
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any
from uuid import UUID

from django.db.models import Q, QuerySet

from archive.exports import journal, whole
from archive.exports.contents import entry_of
from archive.moves.fetching import fetch
from archive.moves.verification import relied_on
from chat.conversations import inventory
from chat.files import blobs
from chat.models import (
    Conversation,
    LogicalSession,
    PersonalRule,
    Project,
    ProjectFile,
    Prompt,
    Rating,
    SessionReport,
)
from profiles import storage
from profiles.audit import log
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.models import Principal, Tenant
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import tenant_scope

FORMAT, VERSION = "xsession.export", 1
MANIFEST = "xsession.json"
TRIES = 3

Files = Iterator[tuple[str, IO[bytes]]]


def export_everything(*, actor: Actor, of_tenant: bool, reason: str = "") -> Iterator[bytes]:
    actor.require(Scope.CONVERSATIONS_READ)
    if of_tenant:
        actor.require(Scope.TENANT_WRITE)
        if not reason.strip():
            raise invalid("reason", "Give a reason. It goes into the audit log.")
    manifest = _manifest(None if of_tenant else actor.principal)
    action, target = (
        ("tenant.exported", actor.principal.tenant) if of_tenant else ("member.exported", actor.principal)
    )
    actor.audit(action, target, reason=reason.strip(), conversations=len(manifest["conversations"]))
    return zipped(_members(actor.tenant_id, actor.principal, manifest, []))


def files_of_tenant(tenant: Tenant, *, who: log.Who, reason: str, problems: list[str]) -> Files:
    """The files of a tenant's export, for the operator. What cannot be read is added to `problems`."""
    with tenant_scope(tenant.id):
        manifest = _manifest(None)
    count = len(manifest["conversations"])
    log.record(
        tenant_id=tenant.id,
        who=who,
        action="tenant.exported",
        target=tenant,
        reason=reason,
        conversations=count,
    )
    return _members(tenant.id, None, manifest, problems)


def _manifest(owner: Principal | None) -> dict[str, Any]:
    """Lists what one person owns or, with none, what the tenant's members do."""

    def owned(model: Any, person: str = "owner") -> QuerySet[Any]:
        found = inventory.owned_by(model, owner.id) if owner else model.objects.all()
        return found.select_related(f"{person}__user").order_by("created_at")

    conversations = owned(Conversation).exclude(status=Conversation.Status.DELETING)
    listed = conversations.values_list("id", "title", "owner__user__email", "project", "status")
    ratings = owned(Rating, "principal").exclude(conversation__status=Conversation.Status.DELETING)
    reported = LogicalSession.objects.filter(pk__in=owned(SessionReport, "author").values("session"))
    return {
        "format": FORMAT,
        "version": VERSION,
        "of": "person" if owner else "tenant",
        "conversations": [
            {"id": id, "title": title, "owner": email, "project": project, "archived": status == "archived"}
            for id, title, email, project, status in listed
        ],
        "projects": [entry_of(project) | {"files": _files_of(project)} for project in owned(Project)],
        "prompts": list(map(entry_of, owned(Prompt))),
        "personal_rules": list(map(entry_of, owned(PersonalRule))),
        "ratings": list(map(entry_of, ratings)),
        "sessions": [
            entry_of(session) | {"reports_file": f"sessions/{session.id}.ndjson"}
            for session in owned(LogicalSession, "creator")
        ],
        # Of a colleague's session, only what this person wrote is theirs.
        "reported_sessions": [
            {"id": id, "key": key, "reports_file": f"sessions/{id}.ndjson"}
            for id, key in (reported.exclude(creator=owner).values_list("id", "key") if owner else ())
        ],
    }


def _members(
    tenant_id: UUID, asker: Principal | None, manifest: dict[str, Any], problems: list[str]
) -> Files:
    """Opens the ZIP's files one by one. Each is whole before it is added, or is named in MISSING.txt."""
    yield MANIFEST, io.BytesIO(json.dumps(manifest, ensure_ascii=False, indent=1, default=str).encode())
    wanted = [(str(entry["id"]), partial(_conversation, entry["id"])) for entry in manifest["conversations"]]
    wanted += (
        (f"{project['name']}, {file['name']}", partial(_project_file, name, file["id"], pointer))
        for project in manifest["projects"]
        for file in project["files"]
        for name, pointer in [(file["text_file"], "extracted"), (file["original_file"], "original")]
        if name
    )
    wanted += (
        (session["reports_file"], partial(_reports, session, author))
        for name, author in [("sessions", None), ("reported_sessions", asker)]
        for session in manifest[name]
    )
    for what, open_member in wanted:
        try:
            # The scope is never held across a `yield`, where it would leak to the reader.
            with tenant_scope(tenant_id):
                member = open_member()
        except Refusal as refusal:
            problems.append(f"{what}: {refusal.message}")
        else:
            yield member
    if problems:
        yield "MISSING.txt", io.BytesIO("\n".join(["These are not in this export.", *problems]).encode())


def _conversation(id: UUID) -> tuple[str, IO[bytes]]:
    """Takes the archive or the rows, whichever is whole, and looks again if it was moved meanwhile."""
    for _ in range(TRIES):
        try:
            if archive := relied_on().filter(conversation=id).first():
                return f"conversations/{id}.json.zst", fetch(archive)
            return f"conversations/{id}.ndjson", whole.write(id, journal.journal_of)
        except Refusal as refusal:
            last = refusal
    raise last


def _project_file(name: str, id: UUID, pointer: str) -> tuple[str, IO[bytes]]:
    for file in ProjectFile.objects.filter(pk=id).select_related(pointer):
        return name, blobs.open_blob(getattr(file, pointer), file.name)
    raise Refusal("not_found", "It was deleted during the export.")


def _files_of(project: Project) -> list[dict[str, Any]]:
    return [
        entry_of(file)
        | {
            "text_file": f"projects/{project.id}/{file.id}.txt" if file.status == file.Status.READY else None,
            "original_file": file.original_id and f"projects/{project.id}/{file.id}.original",
        }
        for file in ProjectFile.objects.filter(project=project).order_by("created_at")
    ]


def _reports(session: dict[str, Any], author: Principal | None) -> tuple[str, IO[bytes]]:
    """Writes a session's reports, or one author's, a line for each."""
    reports = SessionReport.objects.filter(Q(author=author) if author else Q(), session=session["id"])
    with storage.reporting():
        file = storage.scratch()
        for report in reports.select_related("author__user").order_by("created_at").iterator(100):
            file.write(json.dumps(entry_of(report), ensure_ascii=False, default=str).encode() + b"\n")
        file.seek(0)
    return session["reports_file"], file


class _Outbox(io.RawIOBase):
    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def zipped(files: Files) -> Iterator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as bundle:
        for name, file in files:
            info = zipfile.ZipInfo(name, time.gmtime()[:6])
            info.compress_type = zipfile.ZIP_STORED if name.endswith(".zst") else zipfile.ZIP_DEFLATED
            with file, bundle.open(info, "w", force_zip64=True) as member:
                while piece := file.read(storage.PIECE):
                    member.write(piece)
                    yield outbox.take()
    yield outbox.take()
