"""Imports one project with its files. A project that is here never loses or changes a file."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any
from unicodedata import normalize
from uuid import UUID

from django.db import transaction

from archive.imports.account import Entry, Kind, Omitted
from archive.imports.foreign import objects, text, texts, time_of
from chat.files import blobs
from chat.files.extraction import tidy_name
from chat.models import Project, ProjectFile, ToolServer
from chat.projects import access
from chat.projects.files import MOST_FILES, adopt, files_of
from profiles.services import usable_profiles
from profiles.tenants.models import Principal

ReadMember = Callable[[object], bytes | None]
MOST_ENTRIES = 2 * MOST_FILES
"""A file may be there twice: as it was read, and as a replacement that was not."""


def store(
    owner: Principal, listed: dict[str, Any], read: ReadMember, entry: Entry, *, extend: bool
) -> Project:
    """Finds the same project, adds to it the files that it has gained, or else makes it beside the others."""
    project = Project(
        tenant_id=owner.tenant_id,
        owner=owner,
        name=text(listed.get("name")).strip()[:200] or "Untitled",
        system_prompt=text(listed.get("system_prompt")),
        rules=texts(listed.get("rules")),
    )
    project.created_at = time_of(listed.get("created_at")) or project.created_at
    with ExitStack() as held:
        files = list(_files(project, objects(listed.get("files")), read, entry, held))
        for here in Project.objects.filter(
            owner=owner, name=project.name, system_prompt=project.system_prompt
        ):
            if here.rules == project.rules and _takes(here, project, files, entry, extend=extend):
                return here
        _choose_defaults(project, listed, entry)
        if description := text(listed.get("description")).strip():
            entry.omitted.append(Omitted(Kind.SETTING, f"Its description: {description}", project.name))
        with transaction.atomic():
            project.save(force_insert=True)
            _add(project, files, entry)
    entry.arrived["projects"] += 1
    return project


@transaction.atomic
def _takes(here: Project, project: Project, files: list[ProjectFile], entry: Entry, *, extend: bool) -> bool:
    """Tells whether `here` is that project. Only one made at the same moment is given what it lacks."""
    access.lock(here.id)
    has = _contents(files_of(here))
    if has == _contents(files):
        return True
    gained, names = [file for file in files if not _contents([file]) <= has], {name for name, _ in has}
    if here.created_at != project.created_at or any(file.name in names for file in gained):
        return False
    if gained and (not extend or len(names) + len(gained) > MOST_FILES):
        return False
    _add(here, gained, entry)
    return True


def _add(project: Project, files: list[ProjectFile], entry: Entry) -> None:
    blobs.require(id for file in files for id in (file.original_id, file.extracted_id))
    for file in files:
        file.project = project
    adopt(project, files)
    entry.arrived["files"] += len(files)


def _choose_defaults(project: Project, listed: dict[str, Any], entry: Entry) -> None:
    """Keeps the model and the tool servers that the owner may use here."""
    profile, servers = text(listed.get("profile")), texts(listed.get("tool_servers"))
    project.profile = next(
        (each for each in usable_profiles(project.owner_id) if str(each.id) == profile), None
    )
    usable = set(map(str, ToolServer.usable_by(project.owner_id).values_list("id", flat=True)))
    project.tool_servers = [id for id in servers if id in usable]
    if (profile and not project.profile) or project.tool_servers != servers:
        entry.omitted.append(Omitted(Kind.SETTING, "Its model or tool servers are not here.", project.name))


def _files(
    project: Project, entries: list[dict[str, Any]], read: ReadMember, entry: Entry, held: ExitStack
) -> Iterator[ProjectFile]:
    names: set[str] = set()
    for at, listed in enumerate(entries):
        file = ProjectFile(tenant_id=project.tenant_id, name=tidy_name(text(listed.get("name"))))
        if at >= MOST_ENTRIES:
            entry.omitted.append(Omitted(Kind.FILE_TOO_LARGE, f"{file.name} (too many files)", project.name))
            continue
        original = read(listed.get("original_file"))
        # Claude and release 0.1.0 write the text into the list.
        data = text(listed["text"]).encode() if "text" in listed else read(listed.get("text_file"))
        if data is None and not original:
            entry.omitted.append(Omitted(Kind.FILE_MISSING, file.name, project.name))
            continue
        if data is None:
            file.status = ProjectFile.Status.READING
        else:
            file.name = _free_name(file.name, names)
        words = text((data or b"").decode(errors="replace"))
        file.media_type, file.characters = text(listed.get("media_type"))[:100], len(words)
        file.warnings = texts(listed.get("warnings"))
        file.extracted = held.enter_context(blobs.reserved(project.tenant_id, io.BytesIO(words.encode())))
        if original:
            file.original = held.enter_context(blobs.reserved(project.tenant_id, io.BytesIO(original)))
        yield file


def _free_name(name: str, taken: set[str]) -> str:
    """Numbers the second file of a name, which here would replace the first."""
    free, number = name, 1
    while normalize("NFC", free) in taken:
        number += 1
        free = f"({number}) {name}"[:200]
    taken.add(normalize("NFC", free))
    return free


def _contents(files: Iterable[ProjectFile]) -> set[tuple[str, UUID]]:
    """Gives the files' names and contents. Equal contents are one blob, so its id stands for them."""
    return {(file.name, file.original_id or file.extracted_id) for file in files}
