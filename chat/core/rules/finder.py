"""Pick the rules out of one user message."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from chat.core.injected import typed_text
from chat.core.rules.cues import QUOTED, read
from chat.core.rules.pastes import Sentence, typed_sentences
from chat.core.rules.scoring import EXPLICIT, Setting, score
from chat.core.rules.sentences import CLAUSE_MARKS, clauses

MOST = 60
"""Of one message. A longer list is a document, and gives those at its two ends."""
# The log odds that a sentence needs. In a short message a lost rule costs more than a stray one.
THRESHOLD = -2.1
_OWN_TASTE = -3.5
_UNSIGNED = -1.7  # it has no word that rules have, or opens as a task does
_ENGLISH_TASK = -1.0  # English has real requests enough to tell a task from a rule
# In a long one, or among clauses, one of many passes by luck. It needs less if it says that it lasts.
_LONG_MESSAGE = 300
_IN_LONG, _EXPLICIT_IN_LONG, _CLAUSE = 1.0, -0.5, 2.0
_ONE_OFF = -8.0  # a clause that scores less is cut even from the end of a rule

_RULE_CUES = {*EXPLICIT, "duty", "ban", "limit", "manner", "every", "form", "we"}
_PASSING = {"pointing", "idiom", "always"}  # "I like this one", "I never knew"


@dataclass(frozen=True, slots=True)
class Candidate:
    sentence: Sentence
    setting: Setting

    @property
    def text(self) -> str:
        return self.sentence.passage.text.rstrip(CLAUSE_MARKS)

    @property
    def explicit(self) -> bool:
        return not self.sentence.reading.cues.isdisjoint(EXPLICIT)

    @property
    def score(self) -> float:
        return score(self.sentence, self.setting)

    @property
    def threshold(self) -> float:
        reading, masked = self.sentence.reading, self.sentence.passage.masked
        signed = not reading.cues.isdisjoint(_RULE_CUES)
        if not signed and 2 * masked.count(QUOTED) > len(masked):
            return math.inf  # it only reports someone's words
        if self.setting.size > _LONG_MESSAGE:
            return _EXPLICIT_IN_LONG if self.explicit else _IN_LONG
        if {"taste", "me"} <= reading.cues and not (self.sentence.asks or reading.cues & _PASSING):
            return _OWN_TASTE
        if reading.language == "en" and "task" in reading.opens and not self.explicit:
            return _ENGLISH_TASK
        return THRESHOLD if signed and "task" not in reading.opens else _UNSIGNED

    def parts(self) -> list["Candidate"]:
        """A sentence that asks for something and also says something else, as its runs of clauses."""
        whole = self.sentence
        pieces = list(clauses(whole.passage))
        if len(pieces) < 2 or whole.listed or whole.reading.opens & {"lasting", "when"}:
            return []
        each = [replace(whole, passage=piece, reading=read(piece.masked)) for piece in pieces]
        runs = []
        for _, group in groupby(each, key=lambda clause: clause.asks):
            first, *others = (clause.passage for clause in group)
            passage = whole.passage.between(first, others[-1] if others else first)
            runs.append(replace(whole, passage=passage, reading=read(passage.masked)))
        return list(_among(runs, self.setting)) if len(runs) > 1 else []


def find_rules(text: str) -> list[str]:
    """The sentences, or clauses, that state a standing rule, preference, limit or deadline.

    Each is a verbatim part of `text`. They come in order, each once, where it was last said.
    """
    found = [rule for candidate in candidates(text) for rule in _rules_in(candidate)]
    rules = list(dict.fromkeys(reversed(found)))[::-1]
    del rules[MOST // 2 : -MOST // 2]
    return rules


def candidates(text: str) -> Iterator[Candidate]:
    """Each sentence that the user typed, in its setting."""
    text = typed_text(text)
    typed, pasted = typed_sentences(text)
    return _among(typed, Setting(len(text), (), (), pasted))


def _among(sentences: list[Sentence], outer: Setting) -> Iterator[Candidate]:
    for at, sentence in enumerate(sentences):
        before, after = (*outer.before, *sentences[:at]), (*sentences[at + 1 :], *outer.after)
        yield Candidate(sentence, replace(outer, before=before, after=after))


def _rules_in(whole: Candidate) -> list[str]:
    scored = [(part, part.score) for part in whole.parts()]
    found = [part.text for part, odds in scored if odds >= (_EXPLICIT_IN_LONG if part.explicit else _CLAUSE)]
    if whole.score < whole.threshold and not whole.sentence.listed:
        return found
    # A one-off request must not be kept as if it stood; anything else may be the rule's reason or scope.
    plainly = whole.sentence.asked or "task" in whole.sentence.reading.opens
    one_off = any(part.sentence.asks and odds < (THRESHOLD if plainly else _ONE_OFF) for part, odds in scored)
    return found if found and one_off else [whole.text]
