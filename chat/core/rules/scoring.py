"""Weigh the signs that a sentence is a standing rule against the signs that it is something else."""

from functools import cache
from itertools import pairwise

from chat.core.rules.cues import Reading
from chat.core.rules.fitted import FITTED
from chat.core.rules.languages import UNSPACED, VERB_LAST

WEIGHTS = {
    # Signs of a rule
    "insisted": 4.0,  # a command with "always" or "from now on"
    "standing": 4.0,  # from now on, whenever, keep in mind
    "change": 4.0,  # no longer, the budget is now
    "taste": 3.6,  # I prefer, allergic, too spicy
    "duty": 3.5,  # must, has to
    "ban": 3.4,  # don't, avoid, off limits
    "limit": 3.4,  # at most, the budget is, by Friday
    "manner": 3.2,  # use, keep, call me
    "always": 3.0,  # always, never
    "only": 2.6,
    "order": 2.4,  # first ... then
    "negation": 2.0,
    "form": 1.8,  # bullet points, tone, metric
    "date": 1.8,
    "habit": 1.6,  # we use, is written in
    "reason": 1.6,  # so, because
    "generic": 1.6,  # "Prices go ...", "Write dates ..."
    "passive": 1.2,  # is stored in
    "quantity": 1.2,  # ten minutes, a week
    "aside": 1.2,  # by the way, note
    "calendar": 1.0,
    "condition": 1.0,  # when, rather than
    "role": 0.8,  # the client, our readers
    "routine": 0.8,  # we, with any verb in the present
    "money": 0.8,
    "general": 0.7,  # every, answers
    "polite": 0.6,
    "amount": 0.4,
    "place": 0.3,  # here, in this team
    # Signs of something else
    "question": -7.0,
    "idiom": -6.0,  # never mind, I don't know
    "quirk": -4.0,  # always late, only just
    "object": -3.6,  # put that in ...
    "task": -3.2,  # write, explain
    "social": -3.0,
    "past": -2.8,
    "trouble": -2.6,  # error, won't load
    "moment": -2.2,  # today, this time
    "musing": -2.0,  # maybe, I wonder
    "shown": -1.8,  # this, the second version
    "verdict": -1.8,  # lovely, harder than I thought
    "scene": -1.8,  # rain, coffee, tired
    "fact": -1.8,  # is a, has three
    "story": -1.5,  # I'm working on, there is
    "single": -1.2,  # "Write a ...", "Give me three ..."
    "person": -0.6,  # my sister
    "pointing": -0.6,  # this one, that
}
THRESHOLD = 0.5
# One clause among several has had several chances to pass by luck, so it needs more.
CLAUSE_THRESHOLD = 5.0
_FEW_WORDS = 4

_COMMANDS = {"standing", "ban", "manner"}
_STRONG = _COMMANDS | {"duty", "taste", "limit"}
_NARRATION = {"past", "idiom", "social", "story", "musing", "trouble"}
_PASSING = {"quirk", "shown", "pointing", "scene", "verdict", "person", "single"}
_SAME_PHRASE = 8  # characters: "never knew" is one phrase, and not a command with a tail


def score(reading: Reading, *, asked: bool = False) -> float:
    """`asked` says that the sentence ends in a question mark."""
    found = signs(reading, asked=asked)
    fitted = _fitted(reading.language)
    if not fitted:
        return prior(found)
    total = prior(found) + sum(fitted.get(feature, 0.0) for feature in features(reading, found))
    # Fitted weights know sentences. "Test 3" or a line of noise must show a listed sign as well.
    fragment = len(set(_words(reading))) < _FEW_WORDS + 2  # with the two ends
    overruled = "question" in found or reading.places.get("idiom") in (0, len(" §"))
    return min(total, prior(found)) if fragment or overruled else total


def prior(found: set[str]) -> float:
    """What the listed cues say on their own. With none, a sentence is no rule."""
    return sum(WEIGHTS.get(sign, 0.0) for sign in sorted(found)) - 1.0


def features(reading: Reading, found: set[str]) -> list[str]:
    """All that a fitted weight can attach to: signs, words, their beginnings and endings, and pairs."""
    words = _words(reading)
    named = ["=", *(f"={sign}" for sign in found), *words, *map("_".join, pairwise(words))]
    if reading.language not in UNSPACED:
        named += [f"-{word[-size:]}" for word in words for size in (2, 3, 4) if len(word) > size]
        named += [f"{word[:size]}-" for word in words for size in (4, 5) if len(word) > size]
        named += [f"§-{words[1][-size:]}" for size in (1, 2)]
        named += [f"-{words[-2][-size:]}¶" for size in (1, 2, 3, 4)]
    return sorted(set(named))


def _words(reading: Reading) -> list[str]:
    return list(reading.words) if reading.language in UNSPACED else reading.words.split()


@cache
def _fitted(language: str) -> dict[str, float]:
    groups = FITTED.get(language, {})
    return {feature: weight for weight, listed in groups.items() for feature in listed.split()}


def signs(reading: Reading, *, asked: bool) -> set[str]:
    """The cues that count, once those that overrule others have done so."""
    cues, places = reading.cues, reading.places
    if asked:
        cues.add("question")
    elif cues & {"duty", "standing", "always"} and "request" not in cues and places.get("question") != 0:
        cues.discard("question")  # "Always say which file it goes in."
    elif "duty" in cues and "request" not in cues:
        cues.discard("question")  # "What you suggest must be free."
    if "request" in cues and cues & (_COMMANDS | {"always"}):
        cues.discard("question")  # "Could you keep your answers short?"
    if reading.language not in VERB_LAST:
        # What follows a command belongs to it: "Always show the SQL you ran."
        leads = [places[cue] for cue in cues & (_COMMANDS | {"duty"})]
        leads += [0] if places.get("always", 9) <= 2 and "ours" not in cues else []
        cues -= {cue for cue in cues & _NARRATION if leads and places[cue] > min(leads) + _SAME_PHRASE}
    if _is_insisted(reading, cues):
        cues = cues - _PASSING | {"insisted"}
    if "standing" in cues or ("always" in cues and not cues & {"past", "story"}):
        cues -= {"task", "moment", "object"}
    # Some verbs open both kinds: "Write a poem", "Write in French".
    if any(places[cue] == places.get("task") for cue in cues & {"ban", "manner"}):
        cues.discard("task")
    if "change" in cues and not cues & {"trouble", "idiom"}:
        cues -= {"moment", "past", "shown"}
    if places.get("object", -1) == places.get("manner") and "object" in cues:
        cues.discard("manner")  # "Put that in a table."
    if cues & _STRONG:
        cues -= {"fact", "story"}
    if "habit" in cues:
        cues.discard("routine")
    return cues


def _is_insisted(reading: Reading, cues: set[str]) -> bool:
    if not cues & {"always", "standing"} or cues & {"past", "idiom"}:
        return False
    opens = 0 in (reading.places.get("always"), reading.places.get("standing"))
    return bool(cues & {"task", "manner"}) or ("quirk" not in cues and (opens or "ban" in cues))
