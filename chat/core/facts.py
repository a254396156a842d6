"""Identifiers, paths, URLs and numbers, which a summary must not lose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from chat.core.excerpts import from_both_ends
from chat.core.messages import Message
from chat.core.tokens import estimate_text, head_within, tail_within

LONGEST = 300
FILE = -1
"""The rank of an attached file's name."""
_AROUND = 5
"""Tokens kept on each side of a number, which means nothing alone."""

# Scripts written without spaces are left out of the class, so they end a word as a space does.
_LETTERS = r"[0-9A-Za-z\u00c0-\u052f_./\\:@#%?=&~+$€£¥-]+"
_WORD = re.compile(rf"{_LETTERS}(?:(?<=[0-9]),(?=[0-9]){_LETTERS})*")
_ATTACHED = re.compile(r"\[Attached: (.+)\]\n")
_NUMBER = re.compile(r"[$€£¥#~+-]?\d[\d.,:/-]*(?:%|[€£]|[^\W\d]{1,4})?")
_NAME = re.compile(
    r"""
      \w://\w | \w@\w[\w-]*\.\w                          # URL, email address
    | ^(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.] | \w[/\\][\w.-]+[/\\]\w   # path
    | \w\w\.[a-z][a-z0-9]{0,7}(?::\d+)?$                 # file or host name
    | [^\W_]_+[^\W_] | ^[a-z]{2,}[A-Z][a-z] | ^--[a-z]   # snake_case, camelCase, an option
    | [A-Za-z][-.:#=]?\d | \d[A-Za-z]                    # ticket, version, hash
    """,
    re.VERBOSE,
)
_ADDRESS_OR_DATE = re.compile(r"\d+(?:[./-]\d+){2,}(?::\d+)?")
_CLAUSE_END = re.compile(r"[\n。！？；，]|[.!?;]\s")


@dataclass(frozen=True, slots=True)
class Fact:
    value: str
    text: str
    """What is carried: the value, with its neighbouring words if it is a number."""
    rank: int
    """Lower ranks are kept first: files, a user's names and numbers, then those of anyone else."""
    carried: bool = False
    """The summary does not mention it, so it stands beside the summary."""


def find_facts(text: str, *, from_user: bool) -> Iterator[Fact]:
    base = 0 if from_user else 2
    for value, start, end in _words(text):
        if not _NUMBER.fullmatch(value):
            if _NAME.search(value):
                yield Fact(value, value, base)
        elif _ADDRESS_OR_DATE.fullmatch(value):
            yield Fact(value, _in_context(text, start, end), base)
        elif len(value) > 1:
            yield Fact(value, _in_context(text, start, end), base + 1)


def split_files(message: Message) -> tuple[list[Fact], str]:
    """The files that a user's message names in its first lines, as `[Attached: name]`, and the rest of it."""
    files, start = [], 0
    while message.role == "user" and (match := _ATTACHED.match(message.content, start)):
        name, start = match[1][:LONGEST], match.end()
        files.append(Fact(name, f"{name} (with message {message.seq})", FILE))
    return files, message.content[start:]


def _words(text: str) -> Iterator[tuple[str, int, int]]:
    for match in _WORD.finditer(text):
        word = match.group()
        if len(word) <= LONGEST and not _is_plain(word) and (value := word.rstrip(".:?=&-")):
            yield value, match.start(), match.start() + len(value)


def _is_plain(word: str) -> bool:
    return word.isalpha() and word[1:].islower()


def _in_context(text: str, start: int, end: int) -> str:
    before = _CLAUSE_END.split(text[max(start - 60, 0) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + 60])[0]
    left, right = tail_within(before, _AROUND + 2), head_within(after, _AROUND)
    if left != before and " " in left:
        left = left.partition(" ")[2]
    if right != after and " " in right:
        right = right.rpartition(" ")[0]
    return (left + text[start:end] + right).strip()


def line_of(fact: Fact) -> str:
    return f"\n- {fact.text}"


def carry(facts: Iterable[Fact], summary: str, tokens: int) -> tuple[tuple[Fact, ...], int]:
    """The facts to keep with `summary`, oldest first, and how many missing ones found no room.

    Those that it mentions are kept too, unmarked, since the next summary may forget them.
    """
    best: dict[str, Fact] = {}
    for fact in facts:
        if fact.value not in best or fact.rank <= best[fact.value].rank:
            best[fact.value] = fact
    numbers = {value for value, _, _ in _words(summary)}
    kept: dict[str, Fact] = {}
    for fact in _by_priority(list(best.values())):
        # A file is listed even if the summary names it, since the list says that it can be read.
        if fact.rank != FILE and fact.value in (numbers if fact.value[0].isdigit() else summary):
            kept[fact.value] = replace(fact, carried=False)
        elif (size := estimate_text(line_of(fact))) <= tokens:
            tokens -= size
            kept[fact.value] = replace(fact, carried=True)
    return tuple(kept[value] for value in best if value in kept), len(best) - len(kept)


def _by_priority(facts: Sequence[Fact]) -> Iterator[Fact]:
    for _, same in groupby(sorted(facts, key=lambda fact: fact.rank), key=lambda fact: fact.rank):
        yield from from_both_ends(list(same))
