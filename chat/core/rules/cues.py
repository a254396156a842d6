"""Read a sentence: which language it is in, and which of that language's cues it holds.

A language lists, for each cue, phrases separated by white space. A phrase is a regular expression over
lower-case words, with these shorthands:

    _  a space              *  any letters            ~  a few words between
    ^  start of a clause    ^^ start of the sentence  $  end of a clause
    #  a number             ¤  a currency sign        @  quoted words

An accent or apostrophe outside square brackets is optional, because people leave them out.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

from chat.core.rules.languages import BY_SCRIPT, LANGUAGES, UNSPACED

QUOTED = "\ue000"  # stands in for each character between quotation marks

_FOLD = str.maketrans(
    {"’": "'", "`": None, "*": None, "\u0307": None, "\ufeff": None, "\u200b": None, "\u093c": None}
    | {"ё": "е", "أ": "ا", "إ": "ا", "آ": "ا", "ँ": "ं"}
    | dict.fromkeys(map(chr, range(0x64B, 0x653)))
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[.!?¿¡。؟।…\"“”«»§¶@#]+", " "),
        (r"\d+(?:[,: ]\d+)*", " 0 "),
        (r"[$€£¥₹₽₺₩]", " ¤ "),
        (QUOTED + "+", " @ "),
        (r"[,;:()—–、،؛\n]+| -+ ", " , "),
        (r"\b([cdjlmnst]|\w{0,4}qu|un|(?:a|de|ne|su|da)ll|com|cos|dov)'", r"\1 "),
        (r"-", " "),
    ]
]
_SCRIPTS = [(re.compile(letters), codes) for letters, codes in BY_SCRIPT]
_IN_OPENERS = ("aside", "polite", "request", "reason", "manner")  # may use the words that openers remove
_WORD = re.compile(r"[^\W\d_]+")
_SHORTHAND = re.compile(r"\[[^\]]*\]|\^\^_?|\^|.")


@dataclass(frozen=True)
class Reading:
    language: str
    words: str  # normalised, without the fillers that open a clause
    places: dict[str, int]  # where in `words` each cue first starts

    @property
    def cues(self) -> set[str]:
        return set(self.places)


def read(sentence: str, usual: str = "en") -> Reading:
    """`usual` is the language of the text around the sentence, and settles a close call."""
    words = normalise(sentence)
    language = language_of(words, usual)
    words = f" § {words} ¶ "
    if language in UNSPACED:
        words = words.replace(" ", "")
    patterns = _patterns(language)
    places = {cue: len(words) for cue in _IN_OPENERS if cue in patterns and patterns[cue].search(words)}
    words = _openers(language).sub(r"\1", words)
    places |= {cue: match.start() for cue, pattern in patterns.items() if (match := pattern.search(words))}
    return Reading(language, words, places)


def normalise(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().translate(_FOLD)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return " ".join(text.split()).strip(", ")


def language_of(words: str, usual: str = "en") -> str:
    codes = next(codes for letters, codes in _SCRIPTS if letters.search(words))
    if codes == ("zh",) and usual == "ja":
        return usual
    if len(codes) == 1:
        return codes[0]
    votes: Counter[str] = Counter()
    known = _vocabulary(codes)
    for word in _WORD.findall(_unaccented(words)):
        votes.update(known.get(word, {}))
    for code in codes:
        if "spelling" in LANGUAGES[code]:
            votes[code] += 5 * len(_spelling(code).findall(f" {words} "))
    return max(codes, key=lambda code: votes[code] + 5 * (code == usual))


def without(cue: str, words: str, language: str) -> tuple[str, int]:
    """The words that are left when a cue's phrases are taken out, and how many there were."""
    pattern = _patterns(language).get(cue)
    return pattern.subn("", words) if pattern else (words, 0)


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f']", "", unicodedata.normalize("NFD", text)).replace("ı", "i")


@cache
def _vocabulary(codes: tuple[str, ...]) -> dict[str, dict[str, int]]:
    """Each word's vote for the languages that list it. Their commonest words count most."""
    votes: dict[str, dict[str, int]] = {}
    for code in codes:
        for word in _WORD.findall(_unaccented(" ".join(LANGUAGES[code].values()))):
            if len(word) > 3:
                votes.setdefault(word, {})[code] = 6
        for word in _unaccented(LANGUAGES[code]["common"]).split():
            votes.setdefault(word, {})[code] = 10
    return votes


@cache
def _spelling(language: str) -> re.Pattern[str]:
    """Runs of letters that give a language away. Here an accent is not optional."""
    runs = (
        f" {shape} ".replace(" *", "").replace("* ", "") for shape in LANGUAGES[language]["spelling"].split()
    )
    return re.compile("|".join(runs).replace("_", " ").replace("*", r"\w{0,9}"))


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    """Compiled on a language's first use, which keeps the import light."""
    edge = "" if language in UNSPACED else " "
    return {
        cue: re.compile(f"{edge}(?:{_expand(phrases, language)})(?={edge})")
        for cue, phrases in LANGUAGES[language].items()
        if cue not in ("common", "spelling", "filler")
    }


@cache
def _openers(language: str) -> re.Pattern[str]:
    edge = "" if language in UNSPACED else " "
    phrases = " ".join(LANGUAGES[language].get(cue, "") for cue in ("aside", "polite", "filler"))
    phrases = re.sub(r"(?<!\S)\^+", "", phrases)
    phrases = phrases.strip() or "§"  # a language may list none
    return re.compile(f"([§,])(?:{edge}(?:{_expand(phrases, language)})(?={edge})(?:{edge},)?)+")


def _expand(phrases: str, language: str) -> str:
    if language in UNSPACED:
        signs = {
            "^": "[§,]",
            "^^": "§",
            "$": "[,¶]",
            "~": "[^,]{0,16}",
            "#": "[0一二两三四五六七八九十百千万半]{1,6}",
        }
    else:
        signs = {"^": "[§,] ", "^^": "§ ", "$": " [,¶]", "~": r"(?: \S+){0,6}? ", "#": "0"}
    signs |= {"_": " ", "*": r"\S*", "'": "'?", "(": "(?:"}

    def translate(match: re.Match[str]) -> str:
        sign = match[0]
        if sign in signs:
            return signs[sign]
        plain = _unaccented(sign)
        return f"[{sign}{plain}]" if len(sign) == 1 and plain != sign and plain.isascii() else sign

    pattern = _SHORTHAND.sub(translate, "|".join(phrases.translate(_FOLD | {ord("*"): "*"}).split()))
    return pattern.replace("(?:?", "(?")
