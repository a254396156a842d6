"""Decide whether a later rule clearly undoes an earlier one. In doubt it does not."""

import re

from chat.core.rules.cues import QUOTED, Reading, read, without
from chat.core.rules.languages import UNSPACED

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SIGNS = re.compile(r"[§¶,]")
_LONGEST = 600


def reverses(later: str, earlier: str) -> bool:
    """True only when `later` says the same thing with the opposite sense, or with another number.

    Any other word that differs may be a narrower scope or a second rule, which dropping `earlier` would lose.
    """
    if max(len(later), len(earlier)) > _LONGEST or QUOTED in later + earlier:
        return False
    new = read(later)
    old = read(earlier, new.language)
    subject = _subject(old)
    if new.language != old.language or not subject or subject != _subject(new):
        return False
    new_numbers, old_numbers = _NUMBER.findall(later), _NUMBER.findall(earlier)
    if _forbids(new) != _forbids(old):
        return new_numbers == old_numbers and "," not in old.words
    # Two limits on one thing cannot both stand, but two bans ("not port 80", "not port 443") can.
    if "limit" in new.cues & old.cues and len(new_numbers) == len(old_numbers) == 1:
        return re.sub(r"\D", "", new_numbers[0]) != re.sub(r"\D", "", old_numbers[0])
    return False


def _forbids(reading: Reading) -> bool:
    return "denial" in reading.cues


def _subject(reading: Reading) -> list[str]:
    words = _SIGNS.sub(" ", without(reading, "denial", "neutral"))
    return list("".join(words.split())) if reading.language in UNSPACED else words.split()
