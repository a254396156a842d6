"""Programs that some tests need. Where one is absent the test is skipped, except in CI."""

import os
import shutil
from pathlib import Path

import pytest


def find(program):
    # Debian keeps PostgreSQL's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    # Other people's servers have environments of their own inside ours.
    found = debian or sorted(Path(__file__).parents[2].glob(f".venv/*/bin/{program}"))
    return str(found[-1]) if found else shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")


def need(program):
    """The program's path."""
    if path := find(program):
        return path
    if os.environ.get("CI"):
        pytest.fail(f"{program} is not installed, and CI must have it")
    pytest.skip(f"{program} is not installed")


def chromium():
    """Debian's headless build takes half the CPU of the whole browser."""
    return find("chromium-headless-shell") or need("chromium")
