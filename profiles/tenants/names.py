"""Names that people type, and that others then read."""

import re

_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
"""Control characters, and those that reorder the text around a name."""


def tidy_name(name: str) -> str:
    """Returns the name with single spaces, and without characters that cannot be seen."""
    return " ".join(_UNSEEN.sub(" ", name).split())
