"""Reads a large JSON object a member at a time, and its arrays an item at a time.

Each value goes through `json`, the same parser that a journal's lines do, so numbers and text are exact.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

PIECE = 1 << 18
_SOLID = re.compile(r"[^ \t\r\n]")
_decode = json.JSONDecoder().raw_decode


class Scanner:
    """Raises `ValueError` for what is not JSON."""

    def __init__(self, read: Callable[[int], str], *, largest: int) -> None:
        self._read, self._largest = read, largest
        self._text, self._at = "", 0

    def members(self) -> Iterator[tuple[str, Any]]:
        """`(key, value)`, or for an array `(key, item)` for each item."""
        for _ in self._entries("{", "}"):
            key = str(self._value())
            self._expect(":")
            if self._peek() == "[":
                for _ in self._entries("[", "]"):
                    yield key, self._value()
            else:
                yield key, self._value()
        if self._peek():
            raise ValueError("something follows the document's end")

    def items(self) -> Iterator[Any]:
        """The items of an array, or a lone value; and so on, if another follows."""
        while sign := self._peek():
            if sign == "[":
                for _ in self._entries("[", "]"):
                    yield self._value()
            else:
                yield self._value()

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self._peek() != closing:
            yield
            while self._peek() == ",":
                self._at += 1
                yield
        self._expect(closing)

    def _expect(self, sign: str) -> None:
        if (found := self._peek()) != sign:
            raise ValueError(f"{sign!r} should follow" if found else "it ends early")
        self._at += 1

    def _peek(self) -> str:
        while not (found := _SOLID.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except (ValueError, RecursionError):
                if len(self._text) - self._at > self._largest:
                    raise ValueError(f"no record ends within {self._largest:,} characters") from None
                if not self._read_more():
                    raise ValueError("it is not valid JSON, or ends early") from None
            else:
                # A number may go on in the next piece.
                if end < len(self._text) or not self._read_more():
                    self._at = end
                    return value

    def _read_more(self) -> bool:
        more = self._read(max(PIECE, len(self._text) - self._at))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
