"""Whether a summary says anything of its conversation.

A true summary in another language shares no word with its source. So a lack of shared words counts against
it only where both are known to be in one language, or where it is made of the request's own words.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from chat.core.sections import is_english
from chat.core.summary_prompt import WORDING

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(
    rf"(?=([{_UNSPACED}]{{2}}))|([^\s!-/:-@\[-`{{-~\u2000-\u303f\uff00-\uff20{_UNSPACED}]{{3,}})"
)
_STEM = 5
_ENOUGH = 15
"""With fewer words of its own, a true summary may share none with its source by chance."""


def _terms(text: str) -> set[str]:
    """The beginnings of words, which most endings leave alone; pairs of letters where there are no spaces."""
    return {pair or word[:_STEM] for pair, word in _TERM.findall(text.casefold())}


# With what models write about the task itself, or in place of nothing.
_STOCK = _terms(
    f"{WORDING} summarize ensure maintain meet meets original tone concise brief accurate clear provide "
    "information details context content main relevant important specific assistant discussion discussed "
    "mentioned stated specified recorded noted available applicable unknown empty was were has have had "
    "been there this these should any yet"
)


def lack_of_substance(bodies: Sequence[str], source: str) -> str:
    """Why the sections say nothing of `source`; empty if they may well say something."""
    text = "\n".join(bodies)
    terms = _terms(text)
    own = terms - _STOCK
    if not own or (len(bodies) > 1 and len({body.casefold().strip(" -*.。") for body in bodies}) == 1):
        return "It says nothing of the conversation."
    shared = own & _terms(source)
    if len(shared) < 2 and len(terms - own) >= max(3 * len(own), 8):
        return "It only repeats the instructions."
    if len(own) >= _ENOUGH and len(shared) < len(own) / 10 and _language(text) == _language(source) != "":
        return "It is about something other than the conversation."
    return ""


def _language(text: str) -> str:
    """English, or the script of a text that is not in Latin letters. Otherwise empty: it is not known."""
    letters = filter(str.isalpha, text[:: len(text) // 2000 + 1])
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    if scripts["HIRAGANA"] > scripts.total() / 10:
        return "Japanese"
    script = max(scripts, key=scripts.__getitem__, default="")
    if script != "LATIN":
        return script
    return "English" if is_english(text) else ""
