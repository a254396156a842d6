"""Builds a reply from the events of a Responses stream, or from a whole response."""

import json
from typing import Any

from chat.core.messages import TextField, ToolCall, Usage
from chat.provider.adapter import Endpoint, OnText
from chat.provider.failures import ErrorResponse, cut_off
from chat.provider.reply_builder import ReplyBuilder
from chat.provider.responses.encoding import ITEMS, PHASE
from chat.provider.text import as_object, byte_length, objects_in, string, token_count

_DELTAS: dict[str, TextField] = {
    "response.output_text.delta": "content",
    "response.refusal.delta": "content",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning_text.delta": "reasoning",
}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_ITEM_BYTES = 20


class ResponsesReplyBuilder(ReplyBuilder):
    def __init__(self, endpoint: Endpoint, on_text: OnText | None, max_bytes: int) -> None:
        super().__init__(endpoint, on_text, max_bytes)
        self._streamed: set[TextField] = set()
        self._items: list[dict[str, Any]] = []
        self._calls_begun = 0

    def add(self, chunk: Any) -> None:
        event = as_object(chunk)
        kind = string(event.get("type"))
        if field := _DELTAS.get(kind):
            self._streamed.add(field)
            self._text(field, string(event.get("delta")))
        elif kind == "response.function_call_arguments.delta":
            self._grow(byte_length(string(event.get("delta"))))
        elif kind == "response.reasoning_summary_part.added":
            self._new_paragraph("reasoning")
        elif kind == "response.output_item.added":
            self._begin_item(string(as_object(event.get("item")).get("type")))
        elif kind == "response.output_item.done":
            self._end_item(as_object(event.get("item")))
        elif kind in _ENDINGS:
            self._end({"status": kind.removeprefix("response.")} | as_object(event.get("response")))
        elif event.get("object") == "response":
            self._end(event)
        elif kind == "error" or event.get("error"):
            raise ErrorResponse(200, event)
        self.recognised = self.recognised or kind.startswith("response.")

    def _begin_item(self, kind: str) -> None:
        self.busy = kind not in ("message", "function_call")
        self._calls_begun += kind == "function_call"
        if kind == "message":
            self._new_paragraph("content")

    def _end_item(self, item: dict[str, Any]) -> None:
        """Keeps a finished item, and passes its text on unless the server streams that."""
        kind, parts = string(item.get("type")), objects_in(item.get("content"))
        kept: dict[str, Any] = {"type": kind}
        if kind == "message":
            self._unstreamed("content", ["".join(string(p.get("text") or p.get("refusal")) for p in parts)])
            for part in parts:
                for note in objects_in(part.get("annotations")):
                    self._cite(note)
            kept["phase"] = string(item.get("phase"))
        elif kind == "reasoning":
            summary = objects_in(item.get("summary"))
            self._unstreamed("reasoning", [string(part.get("text")) for part in summary or parts])
            kept |= {"id": item.get("id"), "summary": summary}
            kept |= {name: item[name] for name in ("content", "encrypted_content") if item.get(name)}
        elif kind == "function_call":
            given = item.get("arguments")
            arguments = given if isinstance(given, str) else json.dumps(given or {})
            kept["call"] = ToolCall(string(item.get("call_id")), string(item.get("name")), arguments)
        else:
            self._searched = self._searched or kind.endswith("_call")
            self._grow(_ITEM_BYTES)
            return
        self._grow(_ITEM_BYTES + (0 if kind == "message" else len(json.dumps(item))))
        self._items.append(kept)

    def _unstreamed(self, field: TextField, texts: list[str]) -> None:
        for text in filter(None, texts) if field not in self._streamed else ():
            self._new_paragraph(field)
            self._text(field, text)

    def _end(self, response: dict[str, Any]) -> None:
        self.recognised = self.ended = True
        # Some servers announce only some kinds of item as done, and list all of them here.
        seen = {item["type"] for item in self._items}
        for item in objects_in(response.get("output")):
            if string(item.get("type")) not in seen:
                self._end_item(item)
        usage = as_object(response.get("usage"))
        if prompt := token_count(usage.get("input_tokens")):
            cache = as_object(usage.get("input_tokens_details"))
            self._usage = Usage(
                prompt,
                token_count(usage.get("output_tokens")),
                token_count(cache.get("cached_tokens")),
                token_count(cache.get("cache_write_tokens")),
                token_count(as_object(usage.get("output_tokens_details")).get("reasoning_tokens")),
            )
        if response.get("error"):
            raise ErrorResponse(200, {"error": response["error"]})
        status = response.get("status")
        if status == "incomplete":
            filtered = as_object(response.get("incomplete_details")).get("reason") == "content_filter"
            self.finish = "content_filter" if filtered else "length"
        elif status in ("failed", "cancelled", "queued", "in_progress"):
            self.finish = "error"
        elif self._usage and self._usage.completion_tokens == self.output_limit:
            self.finish = "length"  # llama.cpp calls it completed, even in the middle of a tool call
        elif len(self._calls()) < self._calls_begun:
            raise cut_off()
        else:
            self.finish = "stop"

    def _calls(self) -> list[ToolCall]:
        return [item["call"] for item in self._items if "call" in item]

    def _provider_fields(self, *, with_calls: bool) -> dict[str, Any]:
        phases = [item["phase"] for item in self._items if item.get("phase")]
        fields: dict[str, Any] = {PHASE: phases[-1]} if phases else {}
        # With `store: false`, an item that holds only its id cannot be sent back.
        items = [
            item if item["type"] == "reasoning" else {"type": item["type"]}
            for item in self._items
            if item["type"] != "reasoning" or "encrypted_content" in item or "content" in item
        ]
        if with_calls and any(item["type"] == "reasoning" for item in items):
            fields[ITEMS] = items
        return fields
