"""What a session's id, texts and progress may be. REST and the agents' tools check them alike."""

import json
from typing import Any

from chat.core.text import UNSTORABLE
from chat.provider.text import clean_json
from profiles.tenants.errors import invalid

LONGEST_ID = 200
LONGEST = {"label": 200, "objective": 64_000, "summary": 64_000, "status": 32}
LONGEST_PROGRESS = 64_000
ID_RULE = f"A session's id is 1 to {LONGEST_ID} printable characters, not only dots, with no space or slash."
# What comes along when an id is copied out of a model's answer.
_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'`"


def tidy_id(text: str) -> str:
    """The id without what wraps it, or nothing if it can be no id. Letter case may matter, and is kept."""
    key = text.strip(_WRAPPING)
    valid = len(key) <= LONGEST_ID and key.isprintable() and key.strip(".") and not {" ", "/"} & set(key)
    return key if valid else ""


def checked_id(text: str, *, field: str) -> str:
    if key := tidy_id(text):
        return key
    raise invalid(field, ID_RULE)


def checked_text(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or UNSTORABLE.search(str(value)):
        raise invalid(name, f"{name} must be text.")
    text = str(value).strip()
    if name == "status":
        text = text.lower()
    if len(text) > LONGEST[name]:
        raise invalid(name, f"{name} is at most {LONGEST[name]:,} characters.")
    if not text and name in ("summary", "status"):
        raise invalid(name, f"{name} may not be blank.")
    return text


def checked_progress(value: Any) -> Any:
    if isinstance(value, bool | list):
        raise invalid("progress", "Progress is text, a number or an object.")
    if clean_json(value, "") != value:
        raise invalid("progress", "Progress holds what is not text, or is nested too deep.")
    if len(json.dumps(value, ensure_ascii=False)) > LONGEST_PROGRESS:
        raise invalid("progress", f"Progress is at most {LONGEST_PROGRESS:,} characters of JSON.")
    return value


def checked(values: dict[str, Any]) -> dict[str, Any]:
    """A session's or a report's values, tidied. Others are passed on as they are."""
    tidied = {name: checked_text(name, value) for name, value in values.items() if name in LONGEST}
    return (
        values | tidied | ({"progress": checked_progress(values["progress"])} if "progress" in values else {})
    )
