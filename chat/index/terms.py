"""Text as terms. It is done here and not by the databases, so that both find the same things."""

import re
import unicodedata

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
# The same, several times faster, for text with no unspaced or Indic script.
_SIMPLE_TERM = re.compile(rf"([^\W_]{{1,{LONGEST_TERM}}}|[^\s\x00-\x1f\x7f])(?:(?<=[^\W_])[^\W_]+)?")
_NEEDS_CARE = re.compile(f"[\u0900-\u0dff{_UNSPACED}]")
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
# Persian and Urdu keyboards have their own kaf, yeh and digits. Each stays one character, so offsets hold.
_ARABIC = str.maketrans("کیىےٱ٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "كيييا" + "0123456789" * 2)
_ANY_ARABIC = re.compile("[\u0600-\u06ff]")


def fold(text: str) -> str:
    """Removes case, accents and width. Turkish I, İ, ı and i are all one letter."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _ORNATE.sub(lambda found: _PLAIN[found[0]], bare))


def fold_for_index(text: str) -> str:
    """`fold`, and one spelling for the letters that Arabic, Persian and Urdu write differently."""
    folded = fold(text)
    return folded.translate(_ARABIC) if _ANY_ARABIC.search(folded) else folded


def terms_of(text: str) -> list[str]:
    folded = fold_for_index(text)
    return (TERM if _NEEDS_CARE.search(folded) else _SIMPLE_TERM).findall(folded)


def spaced(terms: list[str]) -> str:
    """The stored form, in which a space stands on both sides of every term."""
    return f" {' '.join(terms)} "
