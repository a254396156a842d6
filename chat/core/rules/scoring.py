"""Weigh the signs that a sentence is a standing rule against the signs that it is something else."""

from chat.core.rules.cues import Reading

WEIGHTS = {
    # Signs of a rule
    "standing": 4.0,  # from now on, whenever, keep in mind
    "always": 2.5,  # always, never
    "ban": 3.0,  # don't, avoid, off limits
    "manner": 3.0,  # use, keep, call me
    "duty": 2.5,  # must, has to
    "taste": 3.0,  # I prefer, allergic
    "limit": 3.0,  # at most, the budget is, by Friday
    "habit": 1.5,  # we use, is written in
    "only": 1.5,
    "form": 1.5,  # bullet points, tone, metric
    "negation": 1.0,
    "general": 1.0,  # every, answers
    "amount": 0.5,
    "ours": 0.5,
    "polite": 0.5,
    "aside": 1.0,  # by the way, note
    # Signs of something else
    "question": -6.0,
    "idiom": -6.0,  # never mind, I don't know
    "task": -3.5,
    "social": -3.0,
    "past": -2.5,
    "moment": -2.0,
    "musing": -2.0,
    "story": -1.5,  # I'm working on, there is
    "pointing": -1.0,  # this one, that
}
THRESHOLD = 1.0
# One clause among several has had several chances to pass by luck, so it needs more.
CLAUSE_THRESHOLD = 3.5


def score(reading: Reading, *, asked: bool = False) -> float:
    """`asked` says that the sentence ends in a question mark."""
    cues = set(reading.cues)
    if asked:
        cues.add("question")
    # "Could you keep your answers short?" is an instruction in the shape of a question.
    if "request" in cues and cues & {"standing", "always", "ban", "manner"}:
        cues.discard("question")
        cues.add("pointing")
    if "standing" in cues or {"always", "ban"} <= cues:
        cues -= {"task", "moment"}
    if "always" in cues and not cues & {"past", "story"}:
        cues.discard("task")
    return sum(WEIGHTS.get(cue, 0.0) for cue in cues)
