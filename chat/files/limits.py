"""The limits that a child process puts on itself before it looks at a file."""

import contextlib
import os
import resource


def confine(cpu_seconds: int, memory_bytes: int) -> None:
    os.nice(10)
    _cap(resource.RLIMIT_CORE, 0)  # a core dump would hold the file
    _cap(resource.RLIMIT_CPU, cpu_seconds)
    _cap(resource.RLIMIT_AS, memory_bytes)


def forbid_files_and_sockets() -> None:
    """From here on the process can open neither, and so cannot import a module."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))


def _cap(what: int, most: int) -> None:
    # Refused where the server's own limit is lower already, and for memory on macOS.
    with contextlib.suppress(ValueError):
        resource.setrlimit(what, (most, resource.getrlimit(what)[1]))
