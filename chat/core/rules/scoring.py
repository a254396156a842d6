"""Weigh the signs that a sentence is a standing rule against the signs that it is something else."""

from chat.core.rules.cues import Reading
from chat.core.rules.languages import VERB_LAST

WEIGHTS = {
    # Signs of a rule
    "standing": 4.0,  # from now on, whenever, keep in mind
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
    "aside": 1.2,  # by the way, note
    "routine": 0.8,  # we, with any verb in the present
    "money": 0.8,
    "general": 0.7,  # every, answers
    "polite": 0.6,
    "amount": 0.4,
    "place": 0.3,  # here, in this team
    # Signs of something else
    "question": -7.0,
    "idiom": -6.0,  # never mind, I don't know
    "object": -3.6,  # put that in ...
    "task": -3.2,  # write, explain
    "social": -3.0,
    "past": -2.8,
    "trouble": -2.6,  # error, won't load
    "moment": -2.2,  # today, this time
    "musing": -2.0,  # maybe, I wonder
    "fact": -1.8,  # is a, has three
    "story": -1.5,  # I'm working on, there is
    "pointing": -0.6,  # this one, that
}
THRESHOLD = 1.2
# One clause among several has had several chances to pass by luck, so it needs more.
CLAUSE_THRESHOLD = 3.4

_COMMANDS = {"standing", "ban", "manner"}
_STRONG = _COMMANDS | {"duty", "taste", "limit"}
_NARRATION = {"past", "idiom", "social", "story", "musing", "trouble"}
_SAME_PHRASE = 8  # characters: "never knew" is one phrase, and not a command with a tail


def score(reading: Reading, *, asked: bool = False) -> float:
    """`asked` says that the sentence ends in a question mark."""
    return sum(WEIGHTS.get(sign, 0.0) for sign in signs(reading, asked=asked))


def signs(reading: Reading, *, asked: bool) -> set[str]:
    """The cues that count, once those that overrule others have done so."""
    cues, places = reading.cues, reading.places
    if asked:
        cues.add("question")
    elif "duty" in cues and "request" not in cues:
        cues.discard("question")  # "What you suggest must be free."
    if "request" in cues and cues & (_COMMANDS | {"always"}):
        cues.discard("question")  # "Could you keep your answers short?"
    if reading.language not in VERB_LAST:
        # What follows a command belongs to it: "Always show the SQL you ran."
        leads = [places[cue] for cue in cues & (_COMMANDS | {"duty"})]
        leads += [0] if places.get("always", 9) <= 2 and "ours" not in cues else []
        cues -= {cue for cue in cues & _NARRATION if leads and places[cue] > min(leads) + _SAME_PHRASE}
    if "standing" in cues or ("always" in cues and not cues & {"past", "story"}):
        cues -= {"task", "moment", "object"}
    # Some verbs open both kinds: "Write a poem", "Write in French".
    if any(places[cue] == places.get("task") for cue in cues & {"ban", "manner"}):
        cues.discard("task")
    if cues & _STRONG:
        cues -= {"fact", "story"}
    if "habit" in cues:
        cues.discard("routine")
    return cues
