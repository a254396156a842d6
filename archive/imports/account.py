"""An import's account: how much arrived, and the name of everything that did not."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from archive.models import Import, Omission
from chat.core.text import UNSTORABLE
from chat.jobs import leases
from chat.models import Conversation, Job

Kind = Omission.Kind
Outcome = Literal["imported", "extended", "skipped"]
MOST_PROBLEMS = 200
"""Those after these are kept as omissions."""
LONGEST_NAME = 500


@dataclass(frozen=True)
class Omitted:
    kind: Omission.Kind
    name: str
    within: str = ""
    """The project or session that lacks it. A conversation's title is filled in."""


@dataclass
class Entry:
    """What one item of the file adds to the account."""

    outcome: Outcome | None = None
    """None if the item is no conversation."""
    conversation: Conversation | None = None
    arrived: Counter[str] = field(default_factory=Counter)
    omitted: list[Omitted] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)
    """A title and a sentence for each."""


def add_entry(job: Job, entry: Entry, *, progress: float) -> None:
    """Adds an item to the account, in the caller's transaction if there is one. The job resumes after it."""
    with leases.held(job):
        record = Import.objects.get(pk=job.subject_id)
        record.position, record.progress = record.position + 1, min(round(progress, 3), 0.999)
        record.imported += entry.outcome in ("imported", "extended")
        record.extended += entry.outcome == "extended"
        record.skipped += entry.outcome == "skipped"
        record.arrived = dict(Counter(record.arrived) + entry.arrived)
        omitted = list(entry.omitted)
        for title, message in entry.problems:
            if len(record.problems) < MOST_PROBLEMS:
                record.problems.append({"conversation": _tidy(title, 200) or "Untitled", "message": message})
            else:
                omitted.append(Omitted(Kind.PROBLEM, message, title))
        Omission.objects.bulk_create([_row(record, entry.conversation, each) for each in omitted], 200)
        record.save()
        # It has got further, so what cut it short before no longer counts against it.
        Job.objects.filter(pk=job.pk).update(attempts=1, failures=0)


def _row(record: Import, conversation: Conversation | None, omitted: Omitted) -> Omission:
    place = record.omitted[omitted.kind] = record.omitted.get(omitted.kind, 0) + 1
    return Omission(
        tenant_id=record.tenant_id,
        record=record,
        conversation=conversation,
        kind=omitted.kind,
        number=sum(record.omitted.values()),
        place=place,
        name=_tidy(omitted.name, LONGEST_NAME),
        within=_tidy(omitted.within or (conversation.title if conversation else ""), 200),
    )


def _tidy(text: str, longest: int) -> str:
    return " ".join(UNSTORABLE.sub("", text[: 2 * longest]).split())[:longest]
