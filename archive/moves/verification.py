"""Checking the archives against their files, in every tenant. It changes nothing, and may run at any time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, QuerySet

from archive.format import document
from archive.format.content import MESSAGES
from archive.models import Archive, Import
from archive.moves.fetching import fetch
from chat.files import blobs
from chat.models import Blob, Conversation
from profiles import storage
from profiles.folder import final_name
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import all_tenants


@dataclass
class Findings:
    sound: int = 0
    problems: list[str] = field(default_factory=list)


def relied_on() -> QuerySet[Archive]:
    """The archives whose file may be the only whole copy."""
    current = Archive.objects.filter(status__in=Archive.CURRENT).exclude(sha256="")
    return current.exclude(conversation__status=Conversation.Status.DELETING)


def verify_archives() -> Findings:
    findings = Findings()
    with all_tenants():
        for id in list(relied_on().order_by("created_at").values_list("pk", flat=True)):
            for archive in relied_on().filter(pk=id):
                if not (problem := _problem_with(archive)):
                    findings.sound += 1
                # It may have been restored or deleted meanwhile.
                elif relied_on().filter(pk=id).exists():
                    findings.problems.append(
                        f"Archive {id} of conversation {archive.conversation_id} ({archive.file}): {problem}"
                    )
        findings.problems += [*_lost_archives(), *_orphans()]
    return findings


def _problem_with(archive: Archive) -> str:
    try:
        with fetch(archive) as file:
            counts = Counter(section.name for section, _ in document.read(file))
    except Refusal as refusal:
        return refusal.message
    if counts[MESSAGES.name] != archive.message_count:
        return f"It holds {counts[MESSAGES.name]:,} messages, not {archive.message_count:,}."
    return ""


def _lost_archives() -> Iterator[str]:
    archived = Conversation.objects.filter(status=Conversation.Status.ARCHIVED)
    without = archived.filter(~Exists(relied_on().filter(conversation=OuterRef("pk"))))
    for id in without.values_list("pk", flat=True):
        yield f"Conversation {id} is archived, but no archive is recorded for it."


def _orphans() -> Iterator[str]:
    # In this order: a name is recorded before its file is written, and forgotten after it is deleted.
    names = set(storage.names())
    named = (model.objects.values_list("file", flat=True) for model in (Archive, Import, Blob))
    unnamed = set(map(final_name, names)).difference(*named)
    for name in sorted(names):
        if final_name(name) not in unnamed or not storage.exists(name):
            continue
        if f"/{blobs.FOLDER}/" in name:
            yield f"The file {name} is orphaned: no attachment or project names it."
        else:
            yield f"The file {name} is orphaned: no archive names it. `xsession recover` can read it."
