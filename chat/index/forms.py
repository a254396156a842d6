"""Word forms: what `invoices` and `invoice`, or `getUserById` and `UserById`, have in common.

No language is detected. A word's script chooses its stemmer, and Latin script is read as English.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib import metadata
from itertools import chain

from chat.index.terms import UNSPACED, WORD, terms_of
from chat.index.word_lists import IRREGULAR, STOP_WORDS

STEMMERS_VERSION = metadata.version("pystemmer")
SHORTEST = 3
ROOT = 5
"""Letters. Words that begin alike are often forms of one word, in languages that have no stemmer here too."""

_STEMMERS = (("z", "english"), ("\u03ff", "greek"), ("\u04ff", "russian"), ("\u058f", "armenian"))
_OTHER_LATIN = ("german", "spanish", "french", "italian", "portuguese", "dutch", "turkish", "swedish")
_HEBREW_PREFIXES = re.compile("ו?(?:כש|ש)?[בלכמ]?ה?")
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=...)")
_SHORT_I = re.compile("(?<=[аеиоуыэюя])и$")
_HAN = re.compile("[\u3400-\u9fff]")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)|(?<=\d)(?=[A-Za-z])")
_ASCII_RUN = re.compile("(?<![!-~])[!-~]{2,80}(?![!-~])")
_DOTTED_NUMBER = re.compile(r"(?<![0-9.])[0-9]{1,9}(?:\.[0-9]{1,9}){1,3}")
_MOST_JOINTS = 6


@lru_cache(maxsize=50_000)
def stems_of(term: str) -> tuple[str, ...]:
    """One stem; or in Hebrew, where a first letter may or may not be a prefix, each reading."""
    first = term[0]
    if len(term) < SHORTEST or not WORD.match(term) or (term.isascii() and not term.isalpha()):
        return (term,)
    if "\u05d0" <= first <= "\u05ea":
        prefixes = _HEBREW_PREFIXES.match(term)
        cuts = range(min(prefixes.end() if prefixes else 0, len(term) - SHORTEST) + 1)
        return tuple(term[cut:] for cut in cuts)
    if "\u0600" <= first <= "\u06ff":
        return (_stem("arabic", "ال" + bare if (bare := _ARABIC_ARTICLE.sub("", term)) != term else term),)
    if "\u0900" <= first <= "\u097f":
        return (_stem("hindi", term),)
    language = next((name for last, name in _STEMMERS if first <= last), None)
    # Folding made й an и, and the stemmer knows the endings by it.
    return (_stem(language, _SHORT_I.sub("й", IRREGULAR.get(term, term))) if language else term,)


def sought_forms(term: str) -> set[str]:
    """The stems that a typed word may stand for. Only long ones are guessed in other Latin languages."""
    guesses = (_stem(language, term) for language in _OTHER_LATIN if term.isascii() and term.isalpha())
    return {*stems_of(term), *(guess for guess in guesses if len(guess) > ROOT)}


def inner_runs(text: str) -> Iterator[list[str]]:
    """The terms from each joint of a compound on: `2.14.1` of `v2.14.1`, `ById` and `Id` of `getById`."""
    return chain.from_iterable(map(_inner_runs, dict.fromkeys(_ASCII_RUN.findall(text))))


@lru_cache(maxsize=50_000)
def _inner_runs(compound: str) -> list[list[str]]:
    joints = [joint.start() for joint in _JOINT.finditer(compound)]
    # Hashes and base64 are all joints, and nobody looks for their middles.
    return [terms_of(compound[joint:]) for joint in joints] if len(joints) <= _MOST_JOINTS else []


def ranked_terms(text: str) -> list[str]:
    """What a text is ranked by, with repeats: the stems and roots of its words, without stop words."""
    terms = [*terms_of(text), *(run[0] for run in inner_runs(text))]
    return [*chain.from_iterable(map(_ranked_forms, terms)), *_DOTTED_NUMBER.findall(text)]


@lru_cache(maxsize=50_000)
def _ranked_forms(term: str) -> tuple[str, ...]:
    if UNSPACED.match(term):
        return (term, term[0]) if len(term) > 1 and _HAN.match(term) else (term,)
    if term in STOP_WORDS or not WORD.match(term):
        return ()
    stems = stems_of(term)
    return (*stems, stems[-1][:ROOT] + "-") if len(stems[-1]) >= ROOT and term.isalpha() else stems


def _stem(language: str, word: str) -> str:
    import Stemmer  # an idle process does without it

    # A stemmer must not be shared by threads, and costs a microsecond to make.
    return str(Stemmer.Stemmer(language, 0).stemWord(word)) or word
