"""Work that every server process repeats, such as pruning. Its owner registers it on import."""

from collections.abc import Awaitable, Callable

from chat import runtime

Step = Callable[[], Awaitable[object]]
_steps: list[tuple[Step, float]] = []


def register(step: Step, *, seconds: float) -> None:
    _steps.append((step, seconds))


def start() -> None:
    for step, seconds in _steps:
        runtime.spawn(runtime.repeat(step, seconds=seconds))
