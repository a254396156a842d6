"""Tool names, call ids and arguments in the forms that every provider accepts."""

import hashlib
import re
from collections import defaultdict, deque

from chat.core.messages import ToolCall
from chat.provider import quirks
from chat.provider.adapter import Endpoint
from profiles.strict_input import parse_finite_json

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_CALL_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")
_SHORT_CALL_ID = re.compile(r"[a-zA-Z0-9]{9}")
_MISTRAL = re.compile(r"(mis|mix|codes|devs|magis|minis|pix|vox)tral", re.IGNORECASE)


def wire_name(name: str) -> str:
    """A tool's name as providers accept it. The digest keeps `a.b` and `a/b` apart."""
    if _NAME.fullmatch(name):
        return name
    return f"{re.sub(r'[^a-zA-Z0-9_-]', '_', name)[:54]}_{digest(name)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:9]


def is_json_object(text: str) -> bool:
    """Whether the text is an object that can be parsed and written again as part of a request."""
    try:
        return isinstance(parse_finite_json(text), dict)
    except ValueError:
        return False


def wire_arguments(call: ToolCall) -> str:
    """The call's arguments, or an empty object where the model wrote something else."""
    return call.arguments if is_json_object(call.arguments) else "{}"


class CallIds:
    """Gives each call an id that is valid and unique in the request, and each result its call's."""

    def __init__(self, endpoint: Endpoint) -> None:
        mistral = _MISTRAL.search(f"{endpoint.base_url} {endpoint.model}")
        self.short = bool(mistral) or quirks.SHORT_CALL_IDS in endpoint.quirks
        self._valid = _SHORT_CALL_ID if self.short else _CALL_ID
        self._used: set[str] = set()
        self._open: defaultdict[str, deque[str]] = defaultdict(deque)

    def for_call(self, stored: str) -> str:
        sent = stored
        while sent in self._used or not self._valid.fullmatch(sent):
            sent = digest(f"{len(self._used)}:{sent}")
        self._used.add(sent)
        self._open[stored].append(sent)
        return sent

    def for_result(self, stored: str) -> str:
        return self._open[stored].popleft() if self._open[stored] else stored
