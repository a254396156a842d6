"""Runs cases, and sorts each into an outcome or a fault.

A target is a function of a `random.Random`. It returns an input's bytes, and a check that gives them to the
parser. The check returns `read` or `refused`, and raises for a fault.
"""

import logging
import random
import signal
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench.fuzz import documents, gateway, imports, providers, stored

TARGETS = providers.TARGETS | documents.TARGETS | imports.TARGETS | gateway.TARGETS | stored.TARGETS
SLOW = stored.TARGETS.keys()
"""These write to the database, and get a hundredth of the cases."""


class Hang(BaseException):
    """No `except Exception` in a parser can hide it."""


@dataclass(frozen=True)
class Fault:
    number: int
    data: bytes = field(repr=False)
    kind: str
    """The exception and the line that raised it."""
    details: str


def run(target, seed, numbers, *, cpu_seconds=0):
    """Returns the count of each outcome, and the faults. With `cpu_seconds`, a slower case is a fault."""
    outcomes, faults = Counter(), []
    for number in numbers:
        data, check = TARGETS[target](random.Random(f"{target} {seed} {number}"))
        try:
            with _time_limit(cpu_seconds), _nothing_logged():
                outcome = check()
        except (Exception, Hang) as error:
            outcome, last = "fault", traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__} at {last.filename.rpartition('/')[2]}:{last.lineno}"
            faults.append(Fault(number, data, kind, "".join(traceback.format_exception(error, limit=-6))))
        outcomes[outcome] += 1
    return outcomes, faults


@contextmanager
def _time_limit(cpu_seconds):
    def expire(*_):
        raise Hang(f"over {cpu_seconds} s of CPU")

    before = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@contextmanager
def _nothing_logged():
    """The catch-alls of imports and recoveries log what they hide."""
    handler, logged = logging.Handler(logging.WARNING), []
    handler.emit = logged.append
    logging.getLogger("archive").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("archive").removeHandler(handler)
    for record in logged:
        raise record.exc_info[1] if record.exc_info else AssertionError(record.getMessage())
