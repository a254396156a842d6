"""What a person typed, as runs of terms that must all be there. Nothing in it is an operator."""

import re
from dataclasses import dataclass

from chat.index.engines import Key
from chat.index.forms import sought_forms
from chat.index.passages import STEM_MARK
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
    forms: frozenset[str] = frozenset()
    """The stems that will do as well, if it is one word."""

    @property
    def text(self) -> str:
        """As it stands in a piece's stored terms."""
        return spaced(self.terms).removesuffix(" " if self.open_ended else "")

    def texts(self) -> list[str]:
        """A piece matches if its stored terms contain one of these."""
        return [self.text, *(spaced([term]) for term in self._other_terms())]

    def lookup(self) -> list[list[Key]]:
        """What to ask the index for."""
        *leading, last = self.terms
        keys = [[(term, False)] for term in dict.fromkeys(leading)]
        # The pair before it already says all that a last unspaced character could.
        if not (leading and UNSPACED.match(last) and leading[-1][1:] == last):
            keys.append([(last, self.open_ended), *((term, False) for term in self._other_terms())])
        return keys

    def _other_terms(self) -> list[str]:
        # A word that is its own stem is stored once, unmarked.
        return sorted({mark + form for form in self.forms for mark in ("", STEM_MARK)} - set(self.terms))


def parse(query: str) -> list[Needle]:
    if len(query := query.strip()) > LONGEST:
        raise invalid("q", f"A search is at most {LONGEST} characters, and this is {len(query):,}.")
    needles = []
    for phrase, word in dict.fromkeys(_PHRASE_OR_WORD.findall(fold(query))):
        if terms := terms_of(phrase or word.strip(_AROUND) or word):
            last = terms[-1]
            stem = not phrase and len(last) >= SHORTEST_STEM and WORD.match(last)
            forms = sought_forms(last) if stem and len(terms) == 1 else ()
            needles.append(Needle(terms, bool(stem or UNSPACED.match(last)), frozenset(forms)))
    return needles
