import json
from typing import Any

from profiles.strict_input import parse_json


def parse_arguments(text: str) -> dict[str, Any] | None:
    """Parses a call's arguments: None unless they are one JSON object that can be sent on, or blank."""
    try:
        arguments = parse_json(text.strip() or "{}")
        # NaN and half a surrogate pair parse, but cannot be written again.
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None
