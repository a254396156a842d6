import json
from typing import Any


def parse_arguments(text: str) -> dict[str, Any] | None:
    """None unless the text is one JSON object that can be sent on. No text at all means no arguments."""
    try:
        arguments = json.loads(text.strip() or "{}")
        # NaN and half a surrogate pair parse, but cannot be written again.
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None
