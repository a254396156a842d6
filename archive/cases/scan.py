"""The job that searches for a case. It saves its place with each batch of hits, and resumes from there."""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from archive.cases import subjects
from archive.cases.entries import KINDS, MODELS, Entry
from archive.cases.models import Case, Hit
from archive.cases.subjects import Subject
from archive.cases.words import Words
from archive.erasure import job as erasure
from archive.erasure.run import pause
from archive.holds.safeguard import lock_safeguard
from archive.retention.models import FormerOwner, KeptCopy
from chat.conversations import inventory
from chat.jobs import leases, queue, steps
from chat.models import Conversation, Job, ProjectFile, SessionReport
from profiles.audit import log
from profiles.tenants.errors import Refusal

CASE = "case"
KEPT = "kept"
SEARCHED = ("conversation", "project", "session", "prompt", "personal_rule", "rating", "gateway_call", KEPT)
STEP_SECONDS = 0.05
SAVE_SECONDS = 1
SAVE_HITS = 200
MOST_HITS = 1000
"""In one subject. Its export is whole all the same."""
MOST_PROBLEMS = 1000


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    problems: list[dict[str, str]] = field(default_factory=list)

    def note(self, subject: Subject, message: str) -> None:
        self.problems.append({"kind": subject.kind, "id": str(subject.id), "message": message})


class Overtaken(Exception):
    """An erasure has worked since the scan began, so the unsaved hits may quote what it removed."""


def search(job: Job) -> steps.Steps:
    """Waits for any erasure that is at work, and goes back to the saved place if one overtakes it."""
    while True:
        if (erasures := erasure.resting_state()) is None:
            yield from pause()
            continue
        with suppress(Overtaken):
            yield from Scan(job, erasures).run()
            return


class Scan:
    def __init__(self, job: Job, erasures: object) -> None:
        self.erasures = erasures
        self.job, self.case = job, Case.objects.get(pk=job.subject_id)
        self.words, self.members = Words(self.case.query), {UUID(id) for id in self.case.members}
        self.unsaved, self.saved_at, self.paused_at = Found(), 0.0, time.monotonic()

    def run(self) -> steps.Steps:
        case = self.case
        case.total = sum(self._candidates(kind).count() for kind in SEARCHED)
        resumed_kind, resumed_id = case.last_kind or SEARCHED[0], case.last_id
        for kind in SEARCHED[SEARCHED.index(resumed_kind) :]:
            for row in subjects.in_batches(
                self._candidates(kind), resumed_id if kind == resumed_kind else None
            ):
                found = yield from self._search(kind, row)
                self.unsaved.hits += found.hits
                self.unsaved.problems += found.problems
                case.searched, case.last_kind, case.last_id = case.searched + 1, kind, row.pk
                if len(self.unsaved.hits) >= SAVE_HITS or time.monotonic() > self.saved_at + SAVE_SECONDS:
                    with self._saving():
                        self._save()
                yield from self._pause()
        with self._saving():
            case.status, case.ended_at, case.total = Case.Status.READY, timezone.now(), case.searched
            self._save()
            queue.finish(self.job)
            counts = {"searched": case.searched, "hits": case.hit_count, "problems": case.problem_count}
            _audit(self.job, "case.searched", case, counts)

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """A fenced transaction in which no erasure has removed what the unsaved hits quote."""
        with transaction.atomic():
            if self.unsaved.hits:
                lock_safeguard(self.job.tenant_id)
                if erasure.resting_state() != self.erasures:
                    raise Overtaken
            with leases.held(self.job):
                yield

    def _pause(self) -> steps.Steps:
        """Ends the step if it has had its time. A step for each archive would cost as much as reading it."""
        if time.monotonic() > self.paused_at + STEP_SECONDS:
            yield
            self.paused_at = time.monotonic()

    def _candidates(self, kind: str) -> QuerySet[Any]:
        """The rows of a kind that the case's people own, have had handed over, or may have written in."""
        model = KeptCopy if kind == KEPT else MODELS[kind]
        found: QuerySet[Any] = model.objects.all()
        if not self.members:
            return found
        uploads = ProjectFile.objects.filter(project=OuterRef("pk"), uploader__in=self.members)
        reports = SessionReport.objects.filter(session=OuterRef("pk"), author__in=self.members)
        wrote_in = {
            "conversation": Q(several_authors=True),
            "project": Q(Exists(uploads)),
            "session": Q(Exists(reports)),
            KEPT: Q(author_id__in=self.members),
        }
        owns = Q(**{f"{inventory.CONTENT[model].owner}__in": self.members})
        handed_over = FormerOwner.objects.filter(member__in=self.members).values("object_id")
        for column in ("object_id", "conversation", "project_id") if kind == KEPT else ("pk",):
            owns |= Q(**{f"{column}__in": handed_over})
        return found.filter(owns | wrote_in.get(kind, Q()))

    def _search(self, kind: str, row: Any) -> Generator[None, None, Found]:
        """Searches one row's subject, and looks again if it was moved meanwhile."""
        subject = subjects.subject_of(row) if kind == KEPT else Subject(kind, row.pk)
        owner_id = getattr(row, f"{inventory.CONTENT[type(row)].owner}_id")
        items = subjects.read_copy(row) if kind == KEPT else subjects.read_row(row)
        for _ in range(subjects.TRIES):
            try:
                return (yield from self._hits(subject, owner_id, (e for e in items if isinstance(e, Entry))))
            except Refusal as refusal:
                if refusal.status >= 500:
                    raise  # The storage is down, and the job is tried again.
                last, items = refusal, subjects.read(subject)
                if not subjects.may_have_moved(refusal):
                    break
        found = Found()
        found.note(subject, last.message)
        return found

    def _hits(
        self, subject: Subject, owner_id: UUID, entries: Iterator[Entry]
    ) -> Generator[None, None, Found]:
        found = Found()
        everyones = subjects.is_owned_by(self.members, subject, owner_id)
        # Files, rules and tool calls come before their message, which tells their place and their author.
        waiting: dict[UUID, list[Hit]] = {}
        for entry in entries:
            yield from self._pause()
            theirs = everyones or entry.author_id in self.members
            if entry.problem and (theirs or entry.message_id):
                found.note(subject, entry.problem)
            of_a_message = entry.message_id if entry.kind != "message" else None
            new = self._hit(subject, owner_id, entry) if theirs or of_a_message else None
            for hit in waiting.pop(entry.id, ()):
                hit.seq, hit.on_path, hit.author_id = entry.seq, entry.on_path, entry.author_id
                found.hits += [hit] * (theirs and not everyones)
                if new and hit.kind == "rule":
                    found.hits.remove(hit)  # It only quotes this message.
            if new:
                found.hits += [new] * theirs
                if of_a_message:
                    waiting.setdefault(of_a_message, []).append(new)
            # With no words every text would be a hit, so the first stands for them all.
            if found.hits and not self.words.needles:
                return Found(found.hits[:1], found.problems)
            if len(found.hits) > MOST_HITS:
                found = Found(found.hits[:MOST_HITS], found.problems)
                found.note(
                    subject, f"Only its first {MOST_HITS:,} hits are listed. The export has all of it."
                )
                break
        return found

    def _hit(self, subject: Subject, owner_id: UUID, entry: Entry) -> Hit | None:
        case = self.case
        if case.since and (entry.kept_at or entry.created_at) < case.since:
            return None
        if case.until and entry.created_at >= case.until:
            return None
        if not (snippet := self.words.find([text for _, text in entry.texts])):
            return None
        return Hit(
            tenant_id=case.tenant_id,
            case=case,
            created_at=entry.created_at,
            owner_id=owner_id,
            author_id=entry.author_id,
            subject_kind=subject.kind,
            subject_id=subject.id,
            conversation_id=subject.id if subject.kind == KINDS[Conversation] else None,
            kind=entry.kind,
            item_id=entry.id,
            kept=entry.kept,
            message_id=entry.message_id,
            seq=entry.seq,
            role=entry.role,
            on_path=entry.on_path,
            name=entry.name,
            snippet=snippet.text.replace("\0", " "),
            matches=snippet.matches,
        )

    def _save(self) -> None:
        """Writes the hits and the place that they reach to, in the caller's transaction."""
        case, found = self.case, self.unsaved
        there = Conversation.objects.filter(pk__in={hit.conversation_id for hit in found.hits} - {None})
        there_ids = {None, *there.exclude(status=Conversation.Status.DELETING).values_list("pk", flat=True)}
        hits = [hit for hit in found.hits if hit.conversation_id in there_ids]
        for number, hit in enumerate(hits, case.hit_count + 1):
            hit.number = number
        Hit.objects.bulk_create(hits)
        case.hit_count += len(hits)
        case.problem_count += len(found.problems)
        case.problems = [*case.problems, *found.problems][:MOST_PROBLEMS]
        case.save(force_update=True)
        self.unsaved, self.saved_at = Found(), time.monotonic()


def _audit(job: Job, action: str, case: Case, details: dict[str, Any]) -> None:
    who = log.Who(case.opened_by_id, str(case.opened_by))
    log.record(tenant_id=job.tenant_id, who=who, action=action, target=case, reason=case.reason, **details)


def _give_up(job: Job, conversation: None) -> None:
    for case in Case.objects.filter(pk=job.subject_id):
        case.status, case.ended_at = Case.Status.FAILED, timezone.now()
        case.save()
        _audit(job, "case.failed", case, {"searched": case.searched})


steps.register(CASE, search, abandon=_give_up, attempts=10, per_principal=lambda: 2)
