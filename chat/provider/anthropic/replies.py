"""Builds a reply from the events of an Anthropic Messages stream, or from a whole message."""

import json
from dataclasses import astuple, dataclass, field
from typing import Any

from chat.core.messages import ToolCall, Usage
from chat.provider.adapter import Endpoint, OnText
from chat.provider.anthropic.encoding import BLOCKS, Block
from chat.provider.failures import ErrorResponse
from chat.provider.reply_builder import ReplyBuilder
from chat.provider.text import as_object, byte_length, objects_in, string, token_count
from chat.provider.tool_calls import is_json_object

MOST_PAUSES = 4
_FINISHES = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    # Until it is resumed, a paused answer is one that was cut short.
    "pause_turn": "length",
    "refusal": "content_filter",
    "schema_enforcement_failed": "error",
}
_COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


@dataclass(slots=True)
class _OpenBlock:
    start: Block
    pieces: list[str] = field(default_factory=list)
    """Of its text, its thinking or its input."""

    @property
    def arguments(self) -> str:
        return "".join(self.pieces) or json.dumps(self.start.get("input") or {}, ensure_ascii=False)

    def whole(self) -> Block:
        kind = self.start.get("type")
        if kind in ("text", "thinking"):
            return self.start | {kind: "".join(self.pieces)}
        if self.pieces and is_json_object(self.arguments):
            return self.start | {"input": json.loads(self.arguments)}
        return self.start


class AnthropicReplyBuilder(ReplyBuilder):
    def __init__(self, endpoint: Endpoint, on_text: OnText | None, max_bytes: int) -> None:
        super().__init__(endpoint, on_text, max_bytes)
        self._blocks: list[_OpenBlock] = []
        self._by_index: dict[int, _OpenBlock] = {}
        self._counts: dict[str, int] = {}
        self._before_pause = Usage(0, 0)
        self._paused = False
        self._pauses = 0

    def add(self, chunk: Any) -> None:
        event = as_object(chunk)
        kind = event.get("type")
        if kind == "content_block_delta":
            self._delta(token_count(event.get("index")), as_object(event.get("delta")))
        elif kind == "content_block_start":
            self._begin(token_count(event.get("index")), as_object(event.get("content_block")))
        elif kind == "message_start":
            self.recognised = True
            self._count(as_object(event.get("message")).get("usage"))
        elif kind == "message_delta":
            self._count(event.get("usage"))
            self._stop(as_object(event.get("delta")))
        elif kind == "message_stop":
            self.ended = True
        elif kind == "message":
            for index, block in enumerate(objects_in(event.get("content"))):
                self._begin(index, block)
            self._count(event.get("usage"))
            self._stop(event)
            self.recognised = self.ended = True
        elif kind == "error" or event.get("error"):
            raise ErrorResponse(200, event)

    def resume(self, body: dict[str, Any]) -> dict[str, Any] | None:
        if not self._paused or self._pauses >= MOST_PAUSES:
            return None
        self._pauses += 1
        self._before_pause, self._counts, self._by_index = self._usage or Usage(0, 0), {}, {}
        self.finish, self.ended, self._paused = "", False, False
        return body | {
            "messages": [*body["messages"], {"role": "assistant", "content": self._whole_blocks()}]
        }

    def _begin(self, index: int, start: Block) -> None:
        kind = string(start.get("type"))
        previous = self._blocks[-1].start.get("type") if self._blocks else None
        block = self._by_index[index] = _OpenBlock(dict(start))
        self._blocks.append(block)
        self.busy = kind not in ("text", "tool_use")
        self._searched = self._searched or kind == "server_tool_use"
        if kind == "text":
            # A cited phrase is a block of its own, in the middle of a sentence.
            if previous != "text":
                self._new_paragraph("content")
            block.start.pop("citations", None)
            self._grow(bool(previous))
            self._delta(index, {"type": "text_delta", "text": start.get("text")})
            for citation in objects_in(start.get("citations")):
                self._delta(index, {"type": "citations_delta", "citation": citation})
        elif kind == "thinking":
            self._new_paragraph("reasoning")
            self._grow(bool(previous) + len(string(start.get("signature"))))
            self._delta(index, {"type": "thinking_delta", "thinking": start.get("thinking")})
        else:
            self._grow(len(json.dumps(start)))

    def _delta(self, index: int, delta: dict[str, Any]) -> None:
        kind = delta.get("type")
        if index not in self._by_index:
            self._begin(index, {"type": "thinking" if kind == "thinking_delta" else "text"})
        block = self._by_index[index]
        if kind == "text_delta" and (text := string(delta.get("text"))):
            block.pieces.append(text)
            self._text("content", text)
        elif kind == "thinking_delta" and (text := string(delta.get("thinking"))):
            block.pieces.append(text)
            self._text("reasoning", text)
        elif kind == "input_json_delta" and (text := string(delta.get("partial_json"))):
            block.pieces.append(text)
            self._grow(byte_length(text))
        elif kind == "signature_delta":
            block.start["signature"] = string(delta.get("signature"))
            self._grow(len(block.start["signature"]))
        elif kind == "citations_delta":
            citation = as_object(delta.get("citation"))
            block.start["citations"] = [*objects_in(block.start.get("citations")), citation]
            self._grow(len(json.dumps(citation)))
            self._cite(citation)

    def _stop(self, delta: dict[str, Any]) -> None:
        if reason := string(delta.get("stop_reason")):
            self.finish, self._paused = _FINISHES.get(reason, "stop"), reason == "pause_turn"
            self._refusal = string(as_object(delta.get("stop_details")).get("explanation"))

    def _count(self, usage: Any) -> None:
        """Takes the counts so far. `input_tokens` leaves out the cached ones, and ours includes them."""
        usage = as_object(usage)
        thinking = as_object(usage.get("output_tokens_details")).get("thinking_tokens")
        given = {name: usage.get(name) for name in _COUNTS} | {"thinking": thinking}
        # Some servers put zeros in the last event for what they told in the first.
        recounted = token_count(usage.get("input_tokens"))
        for name, value in given.items():
            if token_count(value) or (recounted and value == 0):
                self._counts[name] = token_count(value)
        fresh, output, read, written, thought = (self._counts.get(name, 0) for name in given)
        if prompt := fresh + read + written:
            counts = zip(astuple(self._before_pause), (prompt, output, read, written, thought), strict=True)
            self._usage = Usage(*(before + now for before, now in counts))

    def _calls(self) -> list[ToolCall]:
        return [
            ToolCall(string(block.start.get("id")), string(block.start.get("name")), block.arguments)
            for block in self._blocks
            if block.start.get("type") == "tool_use"
        ]

    def _whole_blocks(self) -> list[Block]:
        blocks = (block.whole() for block in self._blocks)
        return [block for block in blocks if block.get("type") != "text" or block["text"].strip()]

    def _provider_fields(self, *, with_calls: bool) -> dict[str, Any]:
        if not with_calls or all(block.start.get("type") in ("text", "tool_use") for block in self._blocks):
            return {}
        blocks = self._whole_blocks()
        return {BLOCKS: [{"type": "tool_use"} if b.get("type") == "tool_use" else b for b in blocks]}
