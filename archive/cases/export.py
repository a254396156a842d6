"""A case's export: a signed ZIP of plain files, written while it is downloaded. See docs/cases.md."""

import io
import json
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from typing import IO, Any
from uuid import UUID

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db.models import Min
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from archive.cases import subjects, verification
from archive.cases.entries import MODELS, Entry, Piece, title_of
from archive.cases.folders import Folder, encoded, path_of, when
from archive.cases.models import Case, Hit
from archive.cases.subjects import Subject
from archive.exports.bundle import zipped
from archive.retention.models import KeptCopy
from chat.conversations import inventory
from chat.models import Conversation
from profiles import storage
from profiles.audit.export import csv_file
from profiles.audit.models import Entry as AuditEntry
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal
from profiles.tenants.scoping import tenant_scope

Members = Iterator[tuple[str, IO[bytes]]]
HIT_COLUMNS = ("hit", "folder", "what", "file or name", "owner", "written", "excerpt")
CONTENTS_COLUMNS = ("folder", "kind", "title", "owner", "project", "why it is here")
_HIT, _PROJECT = "has a hit", "is the project of a conversation with a hit"


class Export:
    """The tenant's scope is never held across a `yield`, where it would leak to the reader."""

    def __init__(self, case: Case, *, key: Ed25519PrivateKey, head: AuditEntry) -> None:
        self._case, self._key, self._head = case, key, head
        self._members = {UUID(id) for id in case.members}
        # A heading has it, and no text can, since it is chosen after they were written.
        self._mark = f"[{secrets.token_hex(4)}]"
        self._name_of = cache(_name_of)
        self._contents: list[tuple[str, ...]] = []
        self._missing: list[str] = []

    def pieces(self) -> Iterator[bytes]:
        return zipped(self._signed())

    def _signed(self) -> Members:
        listed = []
        for path, file in self._files():
            sha256, size = storage.checksum(file)
            listed.append({"path": path, "size": size, "sha256": sha256})
            yield path, file
        with tenant_scope(self._case.tenant_id):
            manifest = encoded(_json(self._facts() | {"files": listed}))
        yield verification.MANIFEST, io.BytesIO(manifest)
        yield verification.SIGNATURE, io.BytesIO(self._key.sign(manifest))

    def _files(self) -> Members:
        with tenant_scope(self._case.tenant_id), storage.reporting():
            wanted, hits = self._wanted(), self._hits_file()
        yield "hits.csv", hits
        for subject, why in wanted.items():
            with ExitStack() as cleanup:
                with tenant_scope(self._case.tenant_id):
                    folder = self._folder(subject, why, cleanup)
                yield from folder.members() if folder else ()
        yield "contents.csv", io.BytesIO(encoded("".join(csv_file(CONTENTS_COLUMNS, [self._contents]))))
        with tenant_scope(self._case.tenant_id):
            facts = self._facts()
        yield "README.txt", io.BytesIO(encoded(render_to_string("cases/README.txt", facts)))
        if self._missing:
            yield "MISSING.txt", io.BytesIO(encoded("\n".join(self._missing) + "\n"))
        form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        yield verification.SIGNER, io.BytesIO(self._key.public_key().public_bytes(*form))

    def _wanted(self) -> dict[Subject, str]:
        """Each subject with a hit, and the projects that its conversations are or were in."""
        case = self._case
        hits = Hit.objects.filter(case=case)
        found = hits.values_list("subject_kind", "subject_id").annotate(first=Min("number")).order_by("first")
        wanted = {Subject(kind, id): _HIT for kind, id, _ in found}
        conversations = Conversation.objects.filter(pk__in=hits.values("conversation"))
        left = KeptCopy.objects.filter(conversation__in=conversations)
        for (id,) in conversations.values_list("project").union(left.values_list("left_project_id")):
            if id:
                wanted[Subject("project", id)] = _PROJECT
        self._missing += [
            f"Search of {each['kind']} {each['id']}: {each['message']}" for each in case.problems
        ]
        if unlisted := case.problem_count - len(case.problems):
            self._missing.append(f"The search had {unlisted:,} further problems.")
        if gone := case.hit_count - hits.count():
            self._missing.append(f"Hits whose text was deleted after the search: {gone:,}.")
        return wanted

    def _hits_file(self) -> IO[bytes]:
        hits = Hit.objects.filter(case=self._case).order_by("number")
        batches = (
            map(self._hit_row, hits.filter(number__gt=start, number__lte=start + 1000))
            for start in range(0, self._case.hit_count, 1000)
        )
        file = storage.scratch()
        file.writelines(map(encoded, csv_file(HIT_COLUMNS, batches)))
        return file

    def _hit_row(self, hit: Hit) -> tuple[object, ...]:
        what = title_of(hit.kind, seq=hit.seq, role=hit.role, kept=hit.kept)
        folder, owner = path_of(Subject(hit.subject_kind, hit.subject_id)), self._name_of(hit.owner_id)
        return hit.number, folder, what, hit.name, owner, when(hit.created_at), hit.snippet

    def _folder(self, subject: Subject, why: str, cleanup: ExitStack) -> Folder | None:
        """Writes a subject, and looks again if it was moved meanwhile. What fails is named as missing."""
        for _ in range(subjects.TRIES):
            try:
                with storage.reporting():
                    folder = Folder(subject, mark=self._mark, name_of=self._name_of)
                    self._fill(cleanup.enter_context(closing(folder)), why)
                return folder
            except Refusal as refusal:
                last = refusal
                if not subjects.may_have_moved(refusal):
                    break
        self._missing.append(f"{path_of(subject)} is not in this export: {last.message}")
        return None

    def _fill(self, folder: Folder, why: str) -> None:
        subject, model = folder.subject, MODELS[folder.subject.kind]
        copies = subjects.copies_of(subject)
        row = model.objects.filter(pk=subject.id).first()
        owner = f"{inventory.CONTENT[model].owner}_id"
        owner_id = getattr(row, owner) if row else copies.values_list("owner_id", flat=True).first()
        # Of a colleague's project or session, only what the case's people put there is theirs.
        whole = (
            subject.kind == "conversation"
            or why == _PROJECT
            or subjects.is_owned_by(self._members, subject, owner_id)
        )

        def add(items: Iterator[Entry | Piece]) -> None:
            for item in items:
                if whole or isinstance(item, Piece) or item.author_id in self._members:
                    folder.add(item)

        if row:
            add(subjects.read_row(row, originals=True))
        for id in list(copies.order_by("created_at").values_list("pk", flat=True)):
            for copy in copies.filter(pk=id):
                add(subjects.read_copy(copy, originals=True))
        if not (folder.entries and owner_id):
            raise Refusal("deleted", "It has been deleted.")
        project = getattr(row, "project_id", None)
        in_project = path_of(Subject("project", project)) if project else ""
        self._contents.append(
            (path_of(subject), subject.kind, folder.title, self._name_of(owner_id), in_project, why)
        )
        self._missing += [f"{path_of(subject)}: {problem}" for problem in folder.problems]

    def _facts(self) -> dict[str, Any]:
        case, head = self._case, self._head
        return {
            "format": verification.FORMAT,
            "version": verification.VERSION,
            "tenant": {"id": case.tenant_id, "name": case.tenant.name},
            "case": {
                "id": case.id,
                "name": case.name,
                "reason": case.reason,
                "opened_by": str(case.opened_by),
                "opened_at": case.created_at,
                "searched_at": case.ended_at,
                "searched": case.searched,
                "hits": case.hit_count,
            },
            "query": {
                "words": case.query,
                "members": [{"id": id, "name": self._name_of(UUID(id))} for id in case.members],
                "since": case.since,
                "until": case.until,
            },
            "exported_by": head.actor,
            "exported_at": head.created_at,
            "audit_head": {"seq": head.seq, "hash": head.hash},
            "signer": verification.fingerprint_of(self._key.public_key()),
            "heading_mark": self._mark,
            "missing": self._missing,
        }


def download(case: Case, pieces: Iterator[bytes]) -> StreamingHttpResponse:
    name = f"case-{slugify(case.name, allow_unicode=True)[:60] or case.id}.zip"
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return StreamingHttpResponse(pieces, content_type="application/zip", headers=headers)


def _name_of(id: UUID) -> str:
    """An imported or recovered message may name an author who is no member here."""
    return str(Principal.objects.select_related("user").filter(pk=id).first() or id)


def _json(manifest: dict[str, Any]) -> str:
    def plain(value: Any) -> str:
        return str(value) if isinstance(value, UUID) else str(value.isoformat())

    return json.dumps(manifest, ensure_ascii=False, indent=1, default=plain) + "\n"
