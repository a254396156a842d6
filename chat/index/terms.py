"""Text as terms. It is done here and not by the databases, so that both find the same things."""

import re
import unicodedata
from collections.abc import Iterator

PIECE = 16_000
"""Characters. PostgreSQL refuses a megabyte of terms in one row, and a snippet reads a whole piece."""
OVERLAP = 500
LONGEST_TERM = 64

# Written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han; and Hangul, whose compounds have none.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
# Python's \w leaves out the vowel signs of the Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
TERM = re.compile(
    rf"(?=([{_UNSPACED}]{{1,2}}|{_LETTER}{{1,{LONGEST_TERM}}}|[^\s\x00-\x1f\x7f]))(?:{_LETTER}+|.)"
)
"""Its group is a word, a sign, or an unspaced character with the one that follows it."""
WORD = re.compile(_LETTER)
UNSPACED = re.compile(f"[{_UNSPACED}]")

# Accents, Hebrew and Arabic vowel points, and characters that show nothing.
_IGNORED = re.compile(
    "[\xad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670"
    "\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
_PLAIN = {
    **dict(zip("ıøłđħ", "ioldh", strict=True)),
    **{"æ": "ae", "œ": "oe"},
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‒–—−", "-"),
}
_ORNATE = re.compile(f"[{''.join(_PLAIN)}]")
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def fold(text: str) -> str:
    """Without case, accents or width. Turkish I, İ, ı and i are all one letter."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _ORNATE.sub(lambda found: _PLAIN[found[0]], bare))


def terms_of(text: str) -> list[str]:
    return TERM.findall(fold(text))


def spaced(terms: list[str]) -> str:
    """The stored form, in which a space stands on both sides of every term."""
    return f" {' '.join(terms)} "


def pieces_of(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. They overlap by more than the longest query, and are cut between words."""
    start = 0
    while len(text) - start > PIECE:
        end = _cut_before(text, start + PIECE)
        yield start, text[start:end]
        start = _cut_before(text, end - OVERLAP)
    yield start, text[start:]


def _cut_before(text: str, at: int) -> int:
    found = _LAST_SPACE.match(text, at - 2 * LONGEST_TERM, at)
    return found.end() if found else at
