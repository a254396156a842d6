"""Puts tool calls together from their streamed fragments, however the provider numbers them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from chat.core.messages import ToolCall
from chat.provider.text import byte_length, string
from chat.provider.tool_calls import is_json_object

_CALL_BYTES = 100
_PROVIDER_FIELDS = ("extra_content", "thought_signature", "provider_specific_fields")


@dataclass(slots=True)
class _Draft:
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)

    @property
    def whole(self) -> bool:
        return bool(self.pieces) and self.pieces[-1].rstrip().endswith("}") and is_json_object(self.arguments)

    def is_repeated_by(self, call_id: str, name: str, arguments: str) -> bool:
        same_call = bool(call_id) and (call_id, name) == (self.id, self.name)
        return same_call and arguments.endswith("}") and arguments == self.arguments


class CallCollector:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        self._by_index: dict[int, _Draft] = {}
        self._by_id: dict[str, _Draft] = {}

    def add(self, fragment: Mapping[str, Any]) -> int:
        """Adds a fragment. Returns about how many bytes the calls grew by."""
        function = fragment.get("function")
        function = function if isinstance(function, dict) else {}
        call_id, name = string(fragment.get("id")), string(function.get("name"))
        given = function.get("arguments")
        arguments = given if isinstance(given, str) else "" if given is None else json.dumps(given)
        index = fragment["index"] if isinstance(fragment.get("index"), int) else None

        size = 0
        last = self._drafts[-1] if self._drafts else None
        draft = self._by_id.get(call_id, last) if index is None else self._by_index.get(index)
        if draft is None and not name and not call_id:
            draft = last  # some gateways number the fragments, not the calls
        if draft and draft.is_repeated_by(call_id, name, arguments):
            arguments = ""  # the whole call, sent once more: it must not run twice
        elif draft is None or _begins_another(draft, index, call_id, name, arguments):
            draft = _Draft()
            self._drafts.append(draft)
            size += _CALL_BYTES
        if index is not None and self._by_index.get(index) is not draft:
            size += 1
            self._by_index[index] = draft
        if call_id and not draft.id:
            draft.id = call_id
            self._by_id[call_id] = draft
            size += len(call_id)
        if name != draft.name:
            size += len(name)
            draft.name += name
        if arguments.startswith("{") and draft.pieces == ["{}"]:
            draft.pieces.clear()  # a placeholder that came with the name
        if arguments:
            draft.pieces.append(arguments)
        if extra := {key: fragment[key] for key in _PROVIDER_FIELDS if fragment.get(key)}:
            draft.extra |= extra
            size += len(json.dumps(extra))
        return size + byte_length(arguments)

    def calls(self) -> list[ToolCall]:
        return [ToolCall(draft.id, draft.name, draft.arguments, draft.extra) for draft in self._drafts]


def _begins_another(draft: _Draft, index: int | None, call_id: str, name: str, arguments: str) -> bool:
    if not name or not draft.name:
        return False
    if call_id and draft.id and call_id != draft.id:
        return True
    if index is None and not call_id:
        return name != draft.name or not draft.pieces or draft.whole
    if name != draft.name:
        return bool(draft.pieces or call_id)  # or else the name itself comes in pieces
    return arguments.lstrip().startswith("{") and draft.whole
