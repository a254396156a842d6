"""A short run of `make fuzz`. With a fixed seed and no time limit, it gives the same result each time."""

import random

import pytest

from bench.fuzz import running
from chat.files.readers import word

CASES = 30


@pytest.mark.parametrize("target", [name for name in running.TARGETS if name not in running.SLOW])
def test_changed_samples_are_read_or_refused(target):
    outcomes, faults = running.run(target, 0, range(CASES))

    assert not faults, (
        f"python -m bench.fuzz {target} --seed 0 --only {faults[0].number}\n{faults[0].details}"
    )
    assert outcomes["read"]
    assert running.TARGETS[target](random.Random(0))[0] == running.TARGETS[target](random.Random(0))[0]


@pytest.mark.parametrize("target", running.SLOW)
def test_a_changed_export_is_stored(db, target):
    assert running.run(target, 0, [0]) == ({"read": 1}, [])


@pytest.mark.parametrize(
    ("everything", "kind"),
    [(lambda *_: None.text, "AttributeError"), (lambda *_: ["Half"], "AssertionError")],
)
def test_a_hidden_crash_and_lost_text_are_faults(monkeypatch, everything, kind):
    monkeypatch.setattr(word.Document, "everything", everything)

    _, faults = running.run("file-word", 0, range(5))

    assert {fault.kind.split()[0] for fault in faults} == {kind}
