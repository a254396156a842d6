import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.core.journal import JournalError, Reader, write
from tests.chat.core.histories import seeded

RECORDS = [{"type": "message", "content": f"text {n} é\u2028\x00"} for n in range(120)]
LINES = list(write({"title": "T"}, RECORDS))


def read(lines):
    reader = Reader(lines)
    return [record for _, record in reader][1:], reader.notices


def test_a_journal_reads_back_and_has_checkpoints():
    assert read(LINES) == (RECORDS, [])
    assert [n for n, line in enumerate(LINES, 1) if json.loads(line)["type"] == "checkpoint"] == [102, 123]
    assert len(b"".join(LINES).decode().splitlines()) == len(LINES)


def test_a_journal_saved_by_an_editor_reads_the_same():
    lines = [json.dumps(json.loads(line), sort_keys=True).encode() + b"\r\n" for line in LINES]
    assert read([b"\xef\xbb\xbf" + lines[0], *lines[1:], b"\r\n"]) == (RECORDS, [])


@seeded
@given(st.integers(len(LINES[0]), len(b"".join(LINES)) - 2))
def test_a_journal_cut_anywhere_gives_its_beginning_and_a_notice(size):
    records, notices = read(b"".join(LINES)[:size].splitlines())
    assert records == RECORDS[: len(records)]
    assert len(records) >= b"".join(LINES)[:size].count(b"\n") - 2
    assert len(notices) == 1


@seeded
@given(st.integers(1, len(LINES) - 1), st.data())
def test_any_changed_byte_before_the_last_line_names_its_line(number, data):
    line = bytearray(LINES[number - 1])
    line[data.draw(st.integers(0, len(line) - 2))] ^= 1
    with pytest.raises(JournalError) as error:
        read([*LINES[: number - 1], bytes(line), *LINES[number:]])
    assert error.value.line == number


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINES[:5] + LINES[6:], "line 6: it was changed, or a line before it is missing"),
        (LINES + LINES, "line 124: it comes after"),
        ([], "not an xsession journal"),
        ([b"[1]"], "not an xsession journal"),
        (list(write({"version": 2}, [])), "newer xsession"),
    ],
)
def test_other_damage_is_named(lines, message):
    with pytest.raises(JournalError, match=message):
        read(lines)


def test_a_line_that_nearly_exhausts_the_stack_is_refused():
    header, *rest = write({}, [])
    for depth in range(sys.getrecursionlimit() - 120, sys.getrecursionlimit()):
        with pytest.raises(JournalError, match="line 2"):
            list(Reader([header, b'{"a": %s}\n' % (b"[" * depth + b"]" * depth), *rest]))
