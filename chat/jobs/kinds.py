"""What a kind of job must provide, and what it is given while it runs."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from chat.models import Conversation, Job
from chat.stream.drafts import Draft

T = TypeVar("T")


@dataclass
class Running:
    job: Job
    """As it was claimed: its `lease` fences every later write."""
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    draft: Draft | None = None
    """The answer to checkpoint with each renewal of the lease."""
    leaving: bool = False
    """The process is draining. A job that another can take up calls `queue.hand_over` at its next step."""


@dataclass(frozen=True)
class Kind(Generic[T]):
    name: str
    begin: Callable[[Job, Conversation], T]
    """Runs in the transaction of the claim, with the conversation locked."""
    run: Callable[[Running, T], Awaitable[None]]
    """Writes only inside `leases.fenced`, and calls `queue.finish` with its last write."""
    abandon: Callable[[Job, Conversation], None]
    """Marks the subject when the job has lost its worker too often. The sweeper then removes the job."""
    attempts: int = 1
    """How often it is started before it is abandoned."""
    per_principal: Callable[[], int] | None = None
    """How many may run at once for one principal; further ones wait."""


KINDS: dict[str, Kind[Any]] = {}


def register(kind: Kind[Any]) -> None:
    KINDS[kind.name] = kind
