"""Puts a line with Arabic or Hebrew, given as it is drawn, into the order in which it is read."""

import re
import unicodedata

_LETTERS = r"\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_OTHER_LETTER = rf"[^\W\d_{_LETTERS}]"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_NUMBER = r"[$€£₪]?\d+(?:[.,:/\u066b\u066c-]\d+)*%?"
_FORWARD_RUN = re.compile(rf"(?:{_NUMBER})?{_OTHER_LETTER}(?:[^{_LETTERS}]*[^\W_{_LETTERS}])?|{_NUMBER}")
_BACKWARD_RUN = re.compile(rf"[{_LETTERS}](?:(?:(?!{_OTHER_LETTER}).)*[{_LETTERS}])?")
_PRESENTATION_FORMS = re.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")


def in_reading_order(drawn: str) -> str:
    if len(RIGHT_TO_LEFT.findall(drawn)) >= len(re.findall(_OTHER_LETTER, drawn)):
        text = _reversed(drawn)
    else:
        text = _BACKWARD_RUN.sub(lambda run: _reversed(run[0]), drawn)
    # Files differ on whether a bracket is stored as it looks or as it is meant.
    for opening, closing in (("(", ")"), ("[", "]")):
        if 0 <= text.find(closing) < text.find(opening) and text.count(opening) == text.count(closing):
            text = text.translate(str.maketrans(opening + closing, closing + opening))
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)


def _reversed(drawn: str) -> str:
    """Reverses a line, but for its numbers and its words in other scripts."""
    return _FORWARD_RUN.sub(lambda run: run[0][::-1], drawn)[::-1]
