"""Runs work on a file in a child process that has none of the server's keys."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence

INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")
"""What the interpreter may need. The rest of the environment holds keys."""


class TooSlow(Exception):
    """It reached its limit on CPU time."""


class TimedOut(TooSlow):
    """It had not ended after the given seconds."""


class Crashed(Exception):
    """Its argument is the exit status."""


def run(command: Sequence[str], data: bytes, *, seconds: float) -> bytes:
    """Gives the program `data` as its input, and returns its output."""
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    try:
        ended = subprocess.run(
            command,
            input=data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # parsers print what the file holds
            env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=seconds,
            start_new_session=True,  # Ctrl-C lets the server finish its requests
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise TimedOut from None
    if ended.returncode == -signal.SIGXCPU:
        raise TooSlow
    if ended.returncode:
        raise Crashed(ended.returncode)
    return ended.stdout
