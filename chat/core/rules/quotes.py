"""Find where a user typed what a model says that they did."""

import re
from collections.abc import Iterator, Sequence

from chat.core.rules.finder import candidates

_LEAST_LIKELY = -6.0  # log odds: below this, the classifier is sure that a sentence is no rule
_SHORTEST = 4
_WRAPPING = " \t-*•\"'“”„‘’«»「」.!。！"
_NUMBERED = re.compile(r"^\s*\d{1,2}[.)]\s+")


def plain(text: str) -> str:
    """`text` without the case, spacing and outer marks that differ between two sayings of one thing."""
    return " ".join(text.casefold().replace("’", "'").split()).strip(_WRAPPING)


def typed_quotes(quotes: Sequence[str], text: str) -> Iterator[tuple[float, str]]:
    """The user's sentences in `text` that hold one of `quotes`, or lie in one, each after its score.

    The whole sentence is given, since a part may say the opposite: "use tabs" is in "Never use tabs."
    """
    said = plain(text)
    wanted = {plain(_NUMBERED.sub("", quote)) for quote in quotes}
    wanted = {quote for quote in wanted if len(quote) >= _SHORTEST and quote in said}
    for candidate in candidates(text) if wanted else ():
        own, sentence = plain(candidate.text), candidate.sentence
        quotations = [plain(each) for each in sentence.passage.quotations()]
        quoted = any(
            (quote in own or own in quote) and not any(quote in each for each in quotations)
            for quote in wanted
        )
        if quoted and own and not sentence.asked and candidate.score >= _LEAST_LIKELY:
            yield candidate.score, candidate.text
