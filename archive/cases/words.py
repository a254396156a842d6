"""Finds a query's words in a text that has no index, by the rules of the ordinary search."""

from collections.abc import Sequence

from chat.index.forms import stems_of
from chat.index.passages import pieces_of, searched_terms
from chat.index.terms import fold_for_index
from chat.index.word_lists import IRREGULAR
from chat.search.query import Needle, parse
from chat.search.snippets import LENGTH, Snippet, snippet_of


class Words:
    def __init__(self, query: str) -> None:
        self.needles = parse(query)
        self._clues = [_clues(needle) for needle in self.needles]

    def find(self, texts: Sequence[str]) -> Snippet | None:
        """Quotes the first match, if the texts together have every word. With no words, any text matches."""
        if not self.needles:
            return Snippet("".join(texts[:1])[:LENGTH], 0, [])
        folded = fold_for_index("\n".join(texts))
        if not all(any(clue in folded for clue in clues) for clues in self._clues):
            return None
        missing, first = list(self.needles), ""
        for text in texts:
            for end, spans in pieces_of(text):
                terms = searched_terms(piece := text[spans[0][0] : end])
                if found := [each for each in missing if any(form in terms for form in each.texts())]:
                    missing, first = [each for each in missing if each not in found], first or piece
                if not missing:
                    return snippet_of(first, self.needles)
        return None


def _clues(needle: Needle) -> set[str]:
    """Strings of which a matching text has at least one. Looking for them costs far less than stemming."""
    if not all(form.isascii() for form in needle.forms):
        return {""}
    bases = {*needle.forms, *(form for form, base in IRREGULAR.items() if needle.forms & set(stems_of(base)))}
    return {max(needle.terms, key=len), *map(_unchanged_start, bases)}


def _unchanged_start(stem: str) -> str:
    """Stemming rewrites a word's end: `dying` gives `die`, `happy` `happi`, and `capability` `capabl`."""
    return stem[: 1 if len(stem) <= 3 else max(3, len(stem) - 2)]
