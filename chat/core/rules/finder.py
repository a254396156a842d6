"""Pick the rules out of one user message."""

from chat.core.rules.cues import Reading, read
from chat.core.rules.pastes import Sentence, typed_sentences
from chat.core.rules.scoring import CLAUSE_THRESHOLD, THRESHOLD, score
from chat.core.rules.sentences import clauses

_LISTED_BONUS = 6.0


def find_rules(text: str) -> list[str]:
    """The sentences, or clauses, that state a standing rule, preference, limit or deadline.

    Each is a verbatim part of `text`. They come in order, each once.
    """
    return list(dict.fromkeys(rule for sentence in typed_sentences(text) for rule in _rules_in(sentence)))


def _rules_in(sentence: Sentence) -> list[str]:
    whole = sentence.passage.text
    is_rule = score(sentence.reading, asked=sentence.asked) + _LISTED_BONUS * sentence.listed >= THRESHOLD
    parts = list(clauses(sentence.passage))
    if len(parts) < 2:
        return [whole] if is_rule else []
    readings = [read(part.masked, sentence.reading.language) for part in parts]
    found = [
        part.text.rstrip(",;，；、،")
        for part, reading in zip(parts, readings, strict=True)
        if score(reading, asked=sentence.asked and part is parts[-1]) >= CLAUSE_THRESHOLD
    ]
    # A one-off request must not be kept as if it stood; anything else may be the rule's reason or scope.
    if is_rule:
        return found if found and _asks_for_one_thing(readings[0]) else [whole]
    one_off = sentence.asked or any(reading.cues & {"task", "question"} for reading in readings)
    return [whole] if found and not one_off else found


def _asks_for_one_thing(clause: Reading) -> bool:
    return {"task", "single"} <= clause.cues and score(clause) < THRESHOLD
