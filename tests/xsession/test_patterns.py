"""Python 3.11.2, which Debian 12 ships, mis-matches a possessive quantifier on a group (CPython gh-106052).

On a single character or class it is right, and so is the atomic group `(?>(?:...)+)`, which means the same.
"""

import ast
import re

import pytest

from tests.support.stack import ROOT

ON_A_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{\)?[\d,]*\)?\})\+")


def faulty_lines(source):
    for node in ast.walk(ast.parse(source)):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node] * isinstance(node, ast.Constant)
        # What is put into an f-string may be a group.
        if ON_A_GROUP.search(
            "".join(str(part.value) if isinstance(part, ast.Constant) else ")" for part in parts)
        ):
            yield node.lineno


@pytest.mark.parametrize(
    ("source", "faulty"),
    [
        ('"(?:a|b)++"', True),
        ('"(ab){1,3}+"', True),
        ('f"{WORD}*+"', True),
        ('f"(ab){{1,{MOST}}}+"', True),
        ('f"[{LETTERS}]++"', False),
        (r'r"(?>(?:a|b)+)\)++.*+"', False),
    ],
)
def test_the_faulty_form_is_recognised(source, faulty):
    assert any(faulty_lines(source)) == faulty


def test_no_pattern_has_a_possessive_quantifier_on_a_group():
    files = [
        file for name in ("xsession", "archive", "chat", "profiles") for file in ROOT.glob(f"{name}/**/*.py")
    ]
    suspects = {file: text for file in files if re.search(r"[*+?}]\+", text := file.read_text())}
    assert [f"{file}:{line}" for file, text in suspects.items() for line in faulty_lines(text)] == []
