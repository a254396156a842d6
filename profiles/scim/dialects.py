"""Rewrites the few forms that Entra ID documents and the library does not read."""

import json
import re
from typing import Any

from profiles.scim.schema import ENTERPRISE

_UNQUOTED = re.compile(r'\s*(externalId|userName|displayName)\s+eq\s+(?!null\b)([^\s"()]+)\s*', re.IGNORECASE)
_STRING_OR_MANAGER = re.compile(r'("(?:\\.|[^"\\])*")|(?<![\w.])manager(?:\.value)?(?=\s)', re.IGNORECASE)


def standard_filter(text: str) -> str:
    """Reads `externalId eq jo`, which has no quotes, and `manager eq "id"`, which has no schema."""
    if bare := _UNQUOTED.fullmatch(text):
        return f"{bare[1]} eq {json.dumps(bare[2])}"
    text = re.sub(re.escape(f"{ENTERPRISE}:manager"), "manager", text, flags=re.IGNORECASE)
    return _STRING_OR_MANAGER.sub(lambda found: found[1] or f"{ENTERPRISE}:manager.value", text)


def standard_operation(operation: Any) -> Any:
    """Reads the path `manager`, which has no schema, and a removal that repeats the value that it removes."""
    if not isinstance(operation, dict):
        return operation
    operation = {name.lower(): value for name, value in operation.items()}
    path = str(operation.get("path")).lower()
    if path == "manager":
        operation["path"] = f"{ENTERPRISE}:manager"
    repeats = path.endswith("manager") or isinstance(operation.get("value"), str | bool)
    # Without its value, the removal of one member would be the removal of all.
    if str(operation.get("op")).lower() == "remove" and repeats and "members" not in path:
        operation.pop("value", None)
    return operation
