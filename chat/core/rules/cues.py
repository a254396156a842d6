"""Read a sentence: its words, its language, and the kinds of words in cues.ini that it holds."""

import re
import unicodedata
from configparser import ConfigParser
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

QUOTED = "\ue000"  # stands in for each character between quotation marks

# Accents, Arabic vowels and the like, which people leave out as often as not.
_OPTIONAL = re.compile("[\u0300-\u036f\u064b-\u0655\u093c\u200b-\u200f\ufeff`*]")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\b([cdjlmnst]|qu|un|dell|all|nell)['’]", r"\1 "),  # l'article, but not don't
        (r"['’]", ""),
        (r"\d+(?:[.,: ]\d+)*", " 0 "),
        (r"[$€£¥₹₽₺₩]", " ¤ "),
        (QUOTED + "+", " @ "),
        (r"[,;:()—–、،؛\n]+| -+ ", " | "),
        (r"[-.!?¿¡。؟।…\"“”„«»_/]+", " "),
        (r"[=+<>{}\[\]\\^#%&~]+", " = "),
        # Chinese, Japanese and Thai have no spaces, so each character is a word.
        ("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])", r" \1 "),
    ]
]
_LETTER = 15  # a telling letter says as much of the language as this many characters of its phrases
_NO_SIGN = {"common", "filler", "denial", "neutral"}


@dataclass(frozen=True, slots=True)
class Reading:
    language: str
    words: tuple[str, ...]
    """Folded, with "|" between clauses and at both ends."""
    cues: frozenset[str]
    opens: frozenset[str]
    """The cues that it starts with."""


def read(sentence: str) -> Reading:
    text = f" | {fold(sentence).strip('| ')} | "
    found: dict[str, list[tuple[str, str]]] = {}
    for language, cue, phrase in _matches(text):
        found.setdefault(language, []).append((cue, phrase))
    evidence = {code: sum(map(len, {phrase for _, phrase in matches})) for code, matches in found.items()}
    for code, letters in _letters().items():
        if not letters.isdisjoint(sentence):
            evidence[code] = evidence.get(code, 0) + _LETTER
    language = max(_phrases(), key=lambda code: evidence.get(code, 0))  # English is first, and wins a tie
    bare = text
    for filler in 2 * _phrases()[language].get("filler", []):  # "ok, so please write" opens with "write"
        bare = bare.replace(f" |{filler}", " | ").replace("| | ", "| ")
    signs = found.get(language, [])
    if bare != text:
        signs += [(cue, phrase) for code, cue, phrase in _matches(bare) if code == language]
    signs = [(cue, phrase) for cue, phrase in signs if cue not in _NO_SIGN]
    opens = (
        cue for cue, phrase in signs if any(start.startswith(phrase) for start in (bare, bare[2:], text[2:]))
    )
    return Reading(language, tuple(text.split()), frozenset(cue for cue, _ in signs), frozenset(opens))


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation, separated by single spaces."""
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text.casefold().replace("ı", "i")))
    text = unicodedata.normalize("NFC", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def without(cue: str, words: str, language: str) -> tuple[str, int]:
    """Folded `words` without the phrases of one cue, and how many there were."""
    return _pattern(cue, language).subn("", words)


@cache
def _pattern(cue: str, language: str) -> re.Pattern[str]:
    phrases = _phrases()[language].get(cue, [])
    each = (re.escape(phrase.strip()) + ("" if phrase[-1] == " " else r"\S*") for phrase in phrases)
    return re.compile(rf"(?<!\S)(?:{'|'.join(each) or '(?!)'})(?!\S)")


def _matches(text: str) -> list[tuple[str, str, str]]:
    index = _index()
    starts = {text[at : at + 3] for at in range(len(text) - 2)}
    return [entry for start in starts & index.keys() for entry in index[start] if entry[2] in text]


@cache
def _index() -> dict[str, list[tuple[str, str, str]]]:
    """Each phrase under three of its characters, so that a sentence is searched for few of them."""
    index: dict[str, list[tuple[str, str, str]]] = {}
    for language, cues in _phrases().items():
        for cue, phrases in cues.items():
            for phrase in phrases:
                key = phrase[2:5] if phrase.startswith(" | ") else phrase[:3]
                index.setdefault(key, []).append((language, cue, phrase))
    return index


@cache
def _phrases() -> dict[str, dict[str, list[str]]]:
    """By language and cue, each phrase as it would stand in a folded sentence."""
    return {
        language: {cue: [*map(_as_folded, listed)] for cue, listed in cues.items() if cue != "letters"}
        for language, cues in _read_table().items()
    }


@cache
def _letters() -> dict[str, frozenset[str]]:
    return {code: frozenset(cues["letters"]) for code, cues in _read_table().items() if "letters" in cues}


def _read_table() -> dict[str, dict[str, list[str]]]:
    table = ConfigParser(interpolation=None)
    table.read_string(files(__package__).joinpath("cues.ini").read_text(encoding="utf-8"))
    return {code: {cue: listed.split() for cue, listed in table[code].items()} for code in table.sections()}


def _as_folded(phrase: str) -> str:
    start, end = ("" if edge == "*" else " " for edge in (phrase[0], phrase[-1]))
    return start + fold(phrase.replace("|", " | ")) + end
