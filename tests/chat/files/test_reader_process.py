"""A file that brings its reader down gets a clear error. The readers here are stand-ins that misbehave."""

import io
import sys

import pytest

from chat.files import extraction
from profiles.tenants.errors import Refusal

PROGRAM = """
import os, sys, time
from chat.files.readers import __main__ as child, content, kinds

def read(data, limit):
    {}
kinds.READERS = (read,)
child.main(*map(int, sys.argv[1:]))
"""


def read_with(monkeypatch, body):
    monkeypatch.setattr(extraction, "READER", [sys.executable, "-c", PROGRAM.format(body)])
    return extraction.extract("a.pdf", io.BytesIO(b"data"))


@pytest.mark.parametrize(
    ("body", "limit", "cause"),
    [
        ("while True: pass", {"CPU_SECONDS": 1}, "takes over 1 s"),
        ("time.sleep(60)", {"WALL_SECONDS": 0.5}, "takes over"),
        ("bytes(2 << 30)", {}, "too much memory"),
        ("os.abort()", {}, "crashed"),
    ],
)
def test_a_reader_that_spins_hangs_swells_or_crashes(monkeypatch, body, limit, cause):
    for name, value in limit.items():
        monkeypatch.setattr(extraction, name, value)

    with pytest.raises(Refusal, match=f"a.pdf cannot be read.*{cause}"):
        read_with(monkeypatch, body)


def test_a_reader_gets_no_key_and_may_print(monkeypatch):
    body = (
        "print('noise', flush=True); return content.Content('text/plain', str([*os.environ, *sys.modules]))"
    )

    found = read_with(monkeypatch, body).text

    assert "PYTHONPATH" in found
    assert not [word for word in ("XSESSION", "django", "noise") if word in found]
