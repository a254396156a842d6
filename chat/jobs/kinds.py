"""What a kind of job must provide, and what it is given while it runs."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from chat.models import Job

T = TypeVar("T")
C = TypeVar("C")


class Save(NamedTuple):
    """A checkpoint to store. One call of `write` gets the `data` of all the jobs that name it."""

    write: Callable[[list[Any]], None]
    data: Any


@dataclass
class Running:
    job: Job
    """As it was claimed: its `lease` fences every later write."""
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    checkpoint: Callable[[], Save | None] | None = None
    """Asked with each renewal of the lease for a write, which then runs in the renewal's transaction."""
    leaving: bool = False
    """The process is draining. A job that another can take up calls `queue.hand_over` at its next step."""


@dataclass(frozen=True)
class Kind(Generic[C, T]):
    """`C` is the job's conversation, which is locked when a function gets it, or None if it has none."""

    name: str
    begin: Callable[[Job, C], T]
    """Runs in the transaction of the claim, so it must be short."""
    run: Callable[[Running, T], Awaitable[None]]
    """Writes only inside `leases.fenced` or `leases.held`, and calls `queue.finish` with its last write."""
    abandon: Callable[[Job, C], None] | None = None
    """Tells the subject that the job is given up. A kind without it is tried again for ever."""
    delayed: Callable[[Job, C], None] | None = None
    """Tells the subject that the job has failed, and will be tried again."""
    attempts: int = 1
    """How often it may be started and cut short before it is abandoned."""
    per_principal: Callable[[], int] | None = None
    """How many may run at once for one principal; further ones wait."""
    own_limit: bool = False
    """Whether a principal's `turns_at_once`, if set, takes the place of `per_principal`."""


KINDS: dict[str, Kind[Any, Any]] = {}


def register(kind: Kind[Any, Any]) -> None:
    KINDS[kind.name] = kind
