"""Makes a provider's text fit to store and show: no NUL, no half characters, no key."""

import math
import re
from typing import Any

from chat.core.messages import TextField

KEY_MARK = "[key removed]"
# The key's first characters ("sk-") pass, so that a word ending in "s" is not held back.
_SHOWN = 3
_PLACEHOLDER_KEYS = frozenset({"lm-studio", "lmstudio", "not-needed", "anything", "placeholder"})
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_THINK_TAGS = {"<think>": "</think>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}
_KEY_LIKE = re.compile(r"[\w*•…+/%~.-]*[\w*•…-]")
_MASK = re.compile(r"[*•…]+|\.{2,}|x{4,}|X{4,}")


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def token_count(value: object) -> int:
    return value if type(value) is int and 0 < value < 2**31 else 0


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


def _storable(text: str) -> str:
    """Removes NUL, joins the halves of surrogate pairs, and makes a lone half U+FFFD."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_secret(key: str) -> bool:
    """Whether the key must be hidden. Local servers get keys like "ollama", which an answer may need."""
    return key.lower() not in _PLACEHOLDER_KEYS and len(key) >= (8 if key.isalpha() else 6)


class Cleaner:
    """Cleans one text as it streams, wherever the pieces are cut."""

    __slots__ = ("_half", "_key", "_tail")

    def __init__(self, key: str) -> None:
        self._key = key if _is_secret(key) else ""
        self._half = ""
        self._tail = ""  # the end of the text, while it could be the start of the key

    def feed(self, text: str) -> str:
        if self._half or _UNSTORABLE.search(text):
            text, self._half = self._half + text.replace("\0", ""), ""
            if "\ud800" <= text[-1:] <= "\udbff":
                text, self._half = text[:-1], text[-1]
            text = _storable(text)
        key = self._key
        if not key or (not self._tail and key[0] not in text):
            return text
        passed = min(len(self._tail), _SHOWN)
        text = (self._tail + text).replace(key, key[:_SHOWN] + KEY_MARK)
        start = text.find(key[0], max(0, len(text) - len(key)))
        while start >= 0 and not key.startswith(text[start:]):
            start = text.find(key[0], start + 1)
        self._tail = text[start:] if start >= 0 else ""
        return text[passed : start + _SHOWN] if start >= 0 else text[passed:]

    def flush(self) -> str:
        rest = self._tail[_SHOWN:]
        if rest and len(self._tail) > len(self._key) // 2:
            rest = KEY_MARK
        rest += _storable(self._half)
        self._tail = self._half = ""
        return rest


def clean(text: str, key: str) -> str:
    cleaner = Cleaner(key)
    return cleaner.feed(text) + cleaner.flush()


def clean_json(value: Any, key: str, depth: int = 16) -> Any:
    """A decoded JSON value that both databases can store."""
    if isinstance(value, str):
        return clean(value, key)
    if not depth or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, dict):
        return {clean(name, key): clean_json(item, key, depth - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [clean_json(item, key, depth - 1) for item in value]
    return value


def without_key(message: str, key: str) -> str:
    """An error's text with no echo of the key, whether whole, cut short or partly masked."""
    message = _storable(message)
    if not key:
        return message
    runs = {key[start : start + 8] for start in range(len(key) - 7)}

    def echoes(word: str) -> bool:
        if word in (key, key[-4:]) or any(word[start : start + 8] in runs for start in range(len(word) - 7)):
            return True
        ends = _MASK.split(word)
        return len(ends) > 1 and any(end and (key.startswith(end) or key.endswith(end)) for end in ends)

    if _is_secret(key):
        message = message.replace(key, "\0")
    message = _KEY_LIKE.sub(lambda word: "\0" if echoes(word[0]) else word[0], message)
    return message.replace("\0", KEY_MARK)


class ThinkSplitter:
    """Separates a <think> block at the start of an answer, which servers without a parser leave there."""

    def __init__(self) -> None:
        self.done = False
        """The rest is plain content, so the caller can stop coming here."""
        self._held = ""
        self._closing = ""
        self._closed = False
        self._trim = False

    def feed(self, text: str) -> list[tuple[TextField, str]]:
        text, self._held = self._held + text, ""
        if self._trim:
            text = text.lstrip()
            self._trim = not text
        if self._closed:
            self.done = bool(text)
            return [("content", text)]
        return self._inside(text) if self._closing else self._at_start(text)

    def flush(self) -> list[tuple[TextField, str]]:
        text, self._held = self._held, ""
        return [("reasoning" if self._closing else "content", text)]

    def _at_start(self, text: str) -> list[tuple[TextField, str]]:
        start = text.lstrip()
        for opening, closing in _THINK_TAGS.items():
            if start.startswith(opening):
                self._closing, self._trim = closing, True
                return self.feed(start.removeprefix(opening))
        if len(text) < 64 and any(opening.startswith(start) for opening in _THINK_TAGS):
            self._held = text
            return []
        self.done = True
        return [("content", text)]

    def _inside(self, text: str) -> list[tuple[TextField, str]]:
        thought, closed, rest = text.partition(self._closing)
        if closed:
            self._closed = self._trim = True
            return [("reasoning", thought), *self.feed(rest)]
        start = text.rfind(self._closing[0])
        if start >= 0 and self._closing.startswith(text[start:]):
            thought, self._held = text[:start], text[start:]
        return [("reasoning", thought)]
