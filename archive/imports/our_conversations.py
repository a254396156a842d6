"""Imports one of our own journals or archives: as a new conversation, or into what it became before."""

import uuid
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from typing import Any
from uuid import UUID

from archive.format.content import ATTACHMENTS, BY_NAME, CONVERSATION, MESSAGES, MOVED, Section
from archive.format.records import Values
from archive.format.sources import Source
from archive.imports import earlier, extending, ratings, writing
from archive.imports.account import Entry, Kind, Omitted
from archive.imports.extending import RULES, Growth
from archive.imports.manifest import ExportManifest
from archive.imports.unpacking import Ours
from archive.moves import rows
from archive.moves.incoming_files import IncomingFiles, Reserve
from archive.moves.recovery import NO_PROJECT, Recovered, claim_authorship, recover_conversation, with_new_ids
from archive.moves.starting import start_archiving
from chat.models import Attachment, Conversation
from profiles.tenants.actor import Actor

TURNS, TOOL_RUNS = BY_NAME["turns"], BY_NAME["tool_runs"]


def store(item: Ours, manifest: ExportManifest, uploader: Actor, arrived: writing.Arrived) -> None:
    """Stores what is new in it. `arrived` is called once, also if that is nothing."""
    listed = manifest.entry_of(item.name)
    owner, original, count = manifest.owner_of(listed), Values(), 0
    for section, values in (source := Source(item.file)):
        original = values if section is CONVERSATION else original
        count += section is not CONVERSATION and not section.stays
    key = earlier.digest("xsession", original["id"])
    origin = earlier.digest((original["id"], original.get("head_id")), count)
    title = original.get("title", "")
    notices = [(title, notice) for notice in source.notices]

    def unchanged(here: Conversation) -> None:
        rated = ratings.store(here, manifest.ratings_of(listed))
        arrived(Entry("skipped", arrived=Counter(ratings=rated), problems=notices))

    # Of a whole export, what its owner still has is no news. A single file is asked for, as a copy.
    if listed and earlier.owned(owner).filter(pk=original["id"]).exists():
        return arrived(Entry("skipped"))
    if same := earlier.owned(owner).filter(origin=origin).first():
        return unchanged(same)

    def stored(entry: Entry, left_head: bool = False) -> None:
        conversation = entry.conversation
        assert conversation
        earlier.link(conversation, key=key, origin=origin, left_head=left_head)
        entry.arrived["ratings"] = ratings.store(conversation, manifest.ratings_of(listed))
        # By the file's title: an admin who imports for a colleague has not been shown the one here.
        entry.problems = [(title, message) for _, message in entry.problems] + notices
        if listed.get("archived") is True and not left_head:
            archive = start_archiving(conversation, uploader.who, None)
            uploader.audit("conversation.archive_requested", conversation, archive=archive.id)
        arrived(entry)

    def recovered(made: Recovered) -> None:
        conversation = made.conversation
        conversation.project = conversation.project or manifest.project_of(listed)
        conversation.save(update_fields=["project"])
        told = [*source.notices, *([NO_PROJECT] if conversation.project else [])]
        files = Attachment.objects.filter(conversation=conversation).values_list("kind", flat=True)
        entry = Entry("imported", conversation, writing.count_files(files))
        entry.arrived["messages"] = made.messages
        entry.omitted += (Omitted(Kind.SETTING, notice) for notice in made.notices if notice not in told)
        stored(entry)

    for here in earlier.candidates(owner, key, original.get("created_at")):
        with IncomingFiles() as files:
            growth = _growth_of(here, source, files)
            if growth.shared or (not here.last_seq and here.title == title):
                if not manifest.may_steer(owner):
                    _leave_out_added_rules(growth, title)
                if growth.messages or growth.rules or growth.omitted:
                    return extending.extend(here, growth, actor=uploader, arrived=stored)
                return unchanged(here)
    recover_conversation(actor=Actor(owner), file=item.file, who=uploader.who, arrived=recovered)
    return None


def _growth_of(conversation: Conversation, source: Source, files: IncomingFiles) -> Growth:
    """Reads the rows that the conversation lacks. They are known by their ids, derived from the file's."""
    here = {values["id"] for _, values in earlier.stored_rows(conversation)}
    growth, new = Growth(), defaultdict[str, list[Any]](list)
    for section, values in source:
        if section is CONVERSATION:
            growth.head_id = with_new_ids(conversation, section, values).get("head_id")
        elif section in IncomingFiles.SECTIONS:
            if (
                uuid.uuid5(conversation.id, values["id" if section is ATTACHMENTS else "attachment"].hex)
                not in here
            ):
                files.add(section, [values])
        elif section in MOVED:
            row = rows.build(conversation, section, with_new_ids(conversation, section, values))
            if row.id not in here:
                new[section.name].append(_settled(section, row))
            elif section is MESSAGES:
                growth.shared.add(row.id)
            elif section is RULES:
                growth.earlier_rules.append(row)
    # A journal that was cut points at messages that it lacks.
    said: set[UUID | None] = {None, *growth.shared}
    for message in new[MESSAGES.name]:
        message.parent_id = message.parent_id if message.parent_id in said else None
        said.add(message.id)
        claim_authorship(conversation, message)
    growth.messages = new[MESSAGES.name]
    if growth.head_id not in said:
        growth.head_id = next((message.id for message in reversed(growth.messages) if message.on_path), None)
    growth.rules = [rule for rule in new[RULES.name] if rule.message_id in said]
    runs = [run for run in new[TOOL_RUNS.name] if {run.message_id, run.result_message_id} <= said]
    for section, found in ((TURNS, new[TURNS.name]), (TOOL_RUNS, runs)):
        growth.others += ((section, batch) for batch in rows.grouped((row, 0) for row in found))
    gained = {message.id for message in growth.messages}
    for values, reserve in files.whole(partial(with_new_ids, conversation, ATTACHMENTS)):
        if values.get("message_id") in gained:
            attachment = rows.build(conversation, ATTACHMENTS, values)
            growth.attachments.append((attachment, partial(_store_file, attachment, reserve)))
    return growth


def _leave_out_added_rules(growth: Growth, title: str) -> None:
    """Keeps only the rules that come with a new message. Any other would hold on the owner's own path."""
    gained = {message.id for message in growth.messages}
    if any(rule.message_id not in gained for rule in growth.rules):
        growth.omitted.append((None, Omitted(Kind.SETTING, "A rule that only its owner can add now", title)))
    growth.rules = [rule for rule in growth.rules if rule.message_id in gained]


def _settled(section: Section, row: Any) -> Any:
    if section.settle:
        section.settle(row)
    if section is TURNS:
        row.idempotency_key = ""  # a turn that was taken here may have the same
    return row


def _store_file(attachment: Attachment, reserve: Reserve, held: ExitStack) -> None:
    vars(attachment).update(reserve(attachment.tenant_id, held))
