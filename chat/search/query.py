"""What a person typed, as runs of terms that must all be there. Nothing in it is an operator."""

import re
from dataclasses import dataclass

from chat.index.terms import UNSPACED, WORD, fold, spaced, terms_of
from profiles.tenants.errors import invalid

LONGEST = 400
SHORTEST_STEM = 3

_PHRASE_OR_WORD = re.compile(r'(?<!\S)"([^"]+)"(?!\S)|(\S+)')
# What a sentence puts around a word. Other signs, as in C++ or $5, are part of what is sought.
_AROUND = "\"'`*()[]{}.,;:!?¿¡。、「」『』"


@dataclass(frozen=True)
class Needle:
    terms: list[str]
    open_ended: bool
    """Its last term may be the beginning of a longer one."""

    @property
    def text(self) -> str:
        """A piece matches if its stored terms contain this."""
        return spaced(self.terms).removesuffix(" " if self.open_ended else "")

    def lookups(self) -> list[tuple[str, bool]]:
        """What to look up in the index: terms, and whether each is a prefix."""
        *leading, last = self.terms
        keys = [(term, False) for term in leading]
        # The pair before it already says all that a last unspaced character could.
        if not (leading and UNSPACED.match(last) and leading[-1][1:] == last):
            keys.append((last, self.open_ended))
        return keys


def parse(query: str) -> list[Needle]:
    if len(query := query.strip()) > LONGEST:
        raise invalid("q", f"A search is at most {LONGEST} characters, and this is {len(query):,}.")
    needles = []
    for phrase, word in dict.fromkeys(_PHRASE_OR_WORD.findall(fold(query))):
        if terms := terms_of(phrase or word.strip(_AROUND) or word):
            last = terms[-1]
            stem = not phrase and len(last) >= SHORTEST_STEM and WORD.match(last)
            needles.append(Needle(terms, open_ended=bool(stem or UNSPACED.match(last))))
    return needles
