"""All that a person or a tenant owns, as a ZIP that is written while it is downloaded."""

import io
import json
import time
import zipfile
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import Q

from archive.exports import journal
from archive.models import Archive
from archive.moves.fetching import fetch
from archive.moves.verification import relied_on
from chat.models import Conversation, Project, ProjectFile, Prompt
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import tenant_scope

FORMAT, VERSION = "xsession.export", 1
MANIFEST = "xsession.json"


def export_everything(*, actor: Actor, of_tenant: bool, reason: str = "") -> Iterator[bytes]:
    actor.require(Scope.CONVERSATIONS_READ)
    if of_tenant:
        actor.require(Scope.TENANT_WRITE)
        if not reason.strip():
            raise invalid("reason", "Give a reason. It goes into the audit log.")
    manifest = _manifest(Q() if of_tenant else Q(owner=actor.principal)) | {
        "of": "tenant" if of_tenant else "person"
    }
    action, target = (
        ("tenant.exported", actor.principal.tenant) if of_tenant else ("member.exported", actor.principal)
    )
    actor.audit(action, target, reason=reason.strip(), conversations=len(manifest["conversations"]))
    return _zipped(_files(actor.tenant_id, manifest))


def _manifest(whose: Q) -> dict[str, Any]:
    conversations = Conversation.objects.filter(whose).exclude(status=Conversation.Status.DELETING)
    listed = conversations.order_by("created_at").values_list(
        "id", "title", "owner__user__email", "project", "status"
    )
    return {
        "format": FORMAT,
        "version": VERSION,
        "conversations": [
            {"id": id, "title": title, "owner": owner, "project": project, "archived": status == "archived"}
            for id, title, owner, project, status in listed
        ],
        "projects": [
            {
                "id": project.id,
                "owner": str(project.owner),
                **{name: getattr(project, name) for name in ("name", "system_prompt", "rules")},
                "files": list(
                    ProjectFile.objects.filter(project=project).order_by("created_at").values("name", "text")
                ),
            }
            for project in Project.objects.filter(whose).select_related("owner__user")
        ],
        "prompts": [
            {"owner": str(prompt.owner), "name": prompt.name, "text": prompt.text, "shared": prompt.shared}
            for prompt in Prompt.objects.filter(whose).select_related("owner__user")
        ],
    }


def _files(tenant_id: UUID, manifest: dict[str, Any]) -> Iterator[tuple[str, Iterator[bytes]]]:
    yield MANIFEST, iter([json.dumps(manifest, ensure_ascii=False, indent=1, default=str).encode()])
    problems = []
    for entry in manifest["conversations"]:
        with tenant_scope(tenant_id):
            conversation = Conversation.objects.filter(pk=entry["id"]).first()
            archive = relied_on().filter(conversation=entry["id"]).first()
            copying = Archive.objects.filter(
                conversation=entry["id"], status=Archive.Status.PENDING, sha256=""
            ).exists()
        try:
            if archive:
                with fetch(archive) as file:
                    yield f"conversations/{entry['id']}.json.zst", iter(lambda: file.read(storage.PIECE), b"")
            elif conversation and conversation.status == Conversation.Status.ACTIVE:
                yield f"conversations/{entry['id']}.ndjson", journal.journal_of(conversation)
            elif copying:
                problems.append(f"{entry['id']}: It was being archived. Export again.")
        except Refusal as refusal:
            problems.append(f"{entry['id']}: {refusal.message}")
    if problems:
        yield (
            "MISSING.txt",
            iter(["\n".join(["These conversations are not in this export.", *problems]).encode()]),
        )


class _Outbox(io.RawIOBase):
    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def _zipped(files: Iterator[tuple[str, Iterator[bytes]]]) -> Iterator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as bundle:
        for name, pieces in files:
            info = zipfile.ZipInfo(name, time.gmtime()[:6])
            info.compress_type = zipfile.ZIP_STORED if name.endswith(".zst") else zipfile.ZIP_DEFLATED
            with bundle.open(info, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield outbox.take()
    yield outbox.take()
