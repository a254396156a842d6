"""Decide whether a later rule clearly undoes an earlier one. In doubt it does not."""

import re
from dataclasses import dataclass
from functools import lru_cache

from chat.core.rules.cues import read, without

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_THOUSANDS = re.compile(r"(?<=\d)[.,\s](?=\d{3}\b)")
_SYMBOL = re.compile(r"[$€£¥₹₽₺₩#=+<>%&]|[!?;—](?=[\"”»])")  # what reading a sentence blurs or drops
_LONGEST = 600


@dataclass(frozen=True)
class _Stance:
    subject: tuple[str, ...]  # every word that is neither a denial nor neutral
    denials: int
    numbers: tuple[str, ...]
    limits: bool
    simple: bool  # one clause


def reverses(later: str, earlier: str) -> bool:
    """True only when `later` says the same thing with the opposite sense, or moves the same limit.

    Any other word that differs may be a narrower scope or a second rule, which must not be lost.
    """
    if max(len(later), len(earlier)) > _LONGEST:
        return False
    new, old = _stance(later), _stance(earlier)
    if not old.subject or new.subject != old.subject:
        return False
    if new.denials != old.denials:
        return new.denials + old.denials == 1 and new.numbers == old.numbers and old.simple
    # Two values for one limit cannot both stand, but two bans ("not port 80", "not port 443") can.
    one_limit = new.limits and old.limits and not old.denials and len(new.numbers) == len(old.numbers) == 1
    return one_limit and new.numbers != old.numbers


@lru_cache(maxsize=1024)  # each new rule is compared with all those that stand
def _stance(rule: str) -> _Stance:
    reading = read(rule)
    rest, denials = without("denial", " ".join(reading.words), reading.language)
    rest, _ = without("neutral", rest, reading.language)
    clauses = [clause for clause in rest.split("|") if clause.strip()]
    subject = " ".join(clauses).split()
    return _Stance(
        subject=(*subject, *_SYMBOL.findall(rule)) if subject else (),
        denials=denials,
        numbers=tuple(_NUMBER.findall(_THOUSANDS.sub("", rule))),
        limits="limit" in reading.cues,
        simple=len(clauses) == 1,
    )
