"""Tags and labels that set the parts of a request apart, and that the text inside cannot forge."""

import re
from typing import Literal, get_args

Tag = Literal["standing_rules", "pinned_messages", "earlier_summary", "earlier_details", "recalled_records"]

_NAMES = "|".join(name.replace("_", r"[\W_]?") for name in get_args(Tag))
_TAG = re.compile(rf"[<＜](?=\W{{0,20}}(?:{_NAMES}))", re.IGNORECASE)
_LABEL = re.compile(r"\[(?=pinned\]|from [^\]]{0,200}\]|\d{1,9}\][^:\[\n]{0,80}:)", re.IGNORECASE)


def framed(tag: Tag, about: str, body: str) -> str:
    """`body` between tags, after our own words `about` it."""
    return f"<{tag}>\n{about}{without_tags(body)}\n</{tag}>"


def without_tags(text: str) -> str:
    """The same text, with anything that looks like one of our tags escaped."""
    return _TAG.sub("&lt;", text)


def without_labels(text: str) -> str:
    """The same text, with a backslash before each line that looks like a pin's or a record's label."""
    return "".join(
        f"\\{line}" if _LABEL.match(line.lstrip()) else line for line in text.splitlines(keepends=True)
    )
