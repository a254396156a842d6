"""Taking a member's words out of other people's conversations: in the tables, or in an archive's file."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO
from uuid import UUID

from django.db import transaction

from archive.erasure import scope
from archive.erasure.models import Erasure
from archive.erasure.redaction import ERASED, LEARNT_FROM, RULES, SUMMARIES, TOOL_RUNS, TURNS, Redaction
from archive.erasure.run import Run, pause
from archive.format import document, records
from archive.format.content import ATTACHMENTS, CONVERSATION, MESSAGES, SECTIONS, Section
from archive.format.records import Record, Values
from archive.models import Archive
from archive.moves import rows
from archive.moves.fetching import fetch
from chat.actions.giving import index_afresh
from chat.context import compaction
from chat.files import blobs
from chat.index import writer
from chat.index.terms import fold
from chat.jobs import leases
from chat.jobs.steps import Steps
from chat.models import Conversation, Job, Mark
from chat.models.locks import lock_conversation
from chat.stream import events
from profiles import storage
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

Status = Conversation.Status


class Busy(Exception):
    """Other work has the conversation, or has moved it. It is looked at afresh in a moment."""


def redact_all(run: Run) -> Steps:
    yield from delete_spare_file(run)
    done: set[UUID] = set()
    # Asked again, since one may be forked meanwhile.
    while waiting := set(scope.written_in(run.member_id).values_list("pk", flat=True)) - done:
        for id in sorted(waiting):
            try:
                yield from _redact(run, id)
                done.add(id)
            except Busy:
                yield from pause()
            yield from delete_spare_file(run)


def _redact(run: Run, id: UUID) -> Steps:
    if (conversation := Conversation.objects.filter(pk=id).first()) is None:
        return
    # A restored archive's file, or their last turn, may still be on its way out.
    old_files = Archive.objects.filter(conversation=id).exclude(status=Archive.Status.STORED).exclude(file="")
    if old_files.exists() or Job.objects.filter(conversation=id, principal=run.member_id).exists():
        raise Busy
    redaction = Redaction(conversation, run.member_id)
    if conversation.status == Status.ACTIVE:
        yield from _redact_live(run, conversation, redaction)
    elif conversation.status == Status.ARCHIVED:
        yield from _redact_archive(run, conversation, redaction)
    else:
        raise Busy
    yield from _index_again(run, conversation)


@contextmanager
def _unmoved(run: Run, seen: Conversation) -> Iterator[Conversation]:
    with run.removing(seen.id) as conversation:
        if conversation is None or conversation.status != seen.status:
            raise Busy
        yield conversation


def _redact_live(run: Run, seen: Conversation, redaction: Redaction) -> Steps:
    for section in LEARNT_FROM:
        for batch in rows.plan(section, rows.of(section, seen.id)):
            for row in batch.rows().order_by(section.order).values():
                redaction.learn(section, row)
            yield
    with _unmoved(run, seen) as conversation:
        _redact_title(conversation, redaction)
    # The messages show what else is theirs, so they go late. Summaries are made of them, and go last.
    for section in (TURNS, TOOL_RUNS, RULES, ATTACHMENTS, MESSAGES):
        yield from _redact_rows(run, seen, redaction, section)
    with _unmoved(run, seen) as conversation:
        if Job.objects.filter(conversation=conversation, lease__isnull=False).exists():
            raise Busy
        compaction.cancel_pending(conversation)
        Mark.objects.filter(conversation=conversation).delete()
    yield from _redact_rows(run, seen, redaction, SUMMARIES)


def _redact_title(conversation: Conversation, redaction: Redaction) -> None:
    if changes := redaction.changes(CONVERSATION, vars(conversation)):
        vars(conversation).update(changes)
        conversation.save(update_fields=changes.keys())
    if "title" in changes:
        stored = Archive.objects.filter(conversation=conversation, status=Archive.Status.STORED)
        stored.update(folded_title=fold(ERASED))
        _delete_copies([conversation.id])


def _redact_rows(run: Run, seen: Conversation, redaction: Redaction, section: Section) -> Steps:
    for batch in rows.plan(section, rows.of(section, seen.id)):
        with _unmoved(run, seen) as conversation:
            found = list(batch.rows().values())
            _delete_copies([row["id"] for row in found if redaction.erases(section, row)])
            for row in found:
                stored = section.model.objects.filter(pk=row["id"])
                if redaction.drops(section, row):
                    blobs.delete_references(stored)
                elif changes := redaction.changes(section, row):
                    stored.update(**changes)
                    if section is MESSAGES:
                        events.emit(conversation, "message.updated", stored.get())
                    elif changes.get("rolled_back"):
                        events.emit(conversation, "summary.rolled_back", stored.get())
        yield


def _redact_archive(run: Run, seen: Conversation, redaction: Redaction) -> Steps:
    """Writes the file again under a new name, reads that back, and only then lets go of the old one."""
    archive = Archive.objects.filter(conversation=seen, status=Archive.Status.STORED).first()
    if archive is None:
        raise Busy
    old_name, erased, expected = archive.file, list[UUID](), Counter[str]()
    with fetch(archive) as old, storage.scratch() as new:
        for section, batch in rows.batched(document.read(old)):
            for row in batch:
                redaction.learn(section, row)
            yield
        old.seek(0)
        read = document.read(old)
        written = document.Writer(new, _record(*next(read), redaction))
        to_begin = list(SECTIONS)
        for section, batch in rows.batched(read):
            while section in to_begin:
                written.begin(to_begin.pop(0))
            for row in batch:
                erased += [row["id"]] if redaction.erases(section, row) else []
                if not redaction.drops(section, row):
                    written.add(section, _record(section, row, redaction))
                    expected[section.name] += 1
            yield
        for section in to_begin:
            written.begin(section)
        written.close()
        archive.file = f"{archive.tenant_id}/{archive.id}.{uuid.uuid4().hex[:8]}.json.zst"
        _store_spare(run, archive.file, new)
    archive.sha256, archive.spans = written.digest.hexdigest(), written.spans
    archive.size, archive.unpacked_size = written.size, written.unpacked_size
    yield from _read_back(archive, expected + Counter([CONVERSATION.name]))
    with _unmoved(run, seen) as conversation:
        if not Archive.objects.filter(pk=archive.pk, file=old_name, status=Archive.Status.STORED).exists():
            raise Busy
        archive.save(update_fields=["file", "sha256", "spans", "size", "unpacked_size"])
        run.note(spare_file=old_name)
        _redact_title(conversation, redaction)
        _delete_copies(erased)
    yield


def _record(section: Section, row: Values, redaction: Redaction) -> Record:
    """A field that the file lacks stays out, so that it is read with its default as before."""
    record = records.to_record(section, defaultdict(type(None), row | redaction.changes(section, row)))
    return {name: record[name] for name, field in records.fields_of(section).items() if field.attname in row}


def _store_spare(run: Run, name: str, file: IO[bytes]) -> None:
    run.note(spare_file=name)
    try:
        storage.save(name, file)
        run.note(spare_file=name)
    except leases.LeaseLost:
        # The worker that took over may have looked for this file before it was there.
        with suppress(Refusal):
            storage.delete(name)
        raise


def _read_back(archive: Archive, expected: Counter[str]) -> Steps:
    found: Counter[str] = Counter()
    with fetch(archive) as copy:
        for section, batch in rows.batched(document.read(copy)):
            found[section.name] += len(batch)
            yield
    if found != expected:
        raise document.damaged("it does not hold every row.")


def delete_spare_file(run: Run) -> Steps:
    yield  # A step of its own, which waits for a backup.
    name = Erasure.objects.values_list("spare_file", flat=True).get(pk=run.erasure.pk)
    if name:
        run.note(spare_file=name)  # Fenced: the worker that took over may be about to use it.
        storage.delete(name)
        run.note(spare_file="")


def _delete_copies(ids: Iterable[UUID]) -> None:
    for some in rows.grouped((id, 0) for id in ids):
        for copies in scope.copies_of(some):
            blobs.delete_references(copies)


def _index_again(run: Run, seen: Conversation) -> Steps:
    """Empties its part of the index, and has that made anew. No hold stops this: it loses nobody's text."""
    while True:
        with transaction.atomic():
            conversation = lock_conversation(seen.id)
            if conversation is None or conversation.status != seen.status:
                raise Busy
            with leases.held(run.job):
                if not writer.remove_batch(conversation):
                    if conversation.status == Status.ACTIVE:
                        index_afresh(conversation)
                        events.emit(conversation, "conversation.updated", conversation)
                    actor = Actor(run.job.principal)
                    actor.audit("conversation.redacted", conversation, erasure=run.erasure.id)
                    return
        yield
