"""Builds a reply from Chat Completions chunks."""

import json
from typing import Any

from chat.core.messages import ToolCall, Usage
from chat.provider.adapter import Endpoint, OnText
from chat.provider.chat_completions.call_fragments import CallCollector
from chat.provider.failures import ErrorResponse
from chat.provider.reply_builder import ReplyBuilder
from chat.provider.text import as_object, byte_length, objects_in, string, token_count

_FINISHES = {
    "": ("null", "none"),
    "length": ("length", "max_tokens", "model_length", "model_context_window_exceeded"),
    "content_filter": (
        *("content_filter", "content_filtered", "refusal", "safety", "sensitive", "guardrail_intervened"),
        *("recitation", "prohibited_content", "blocklist", "spii"),
    ),
    "error": (
        *("error", "abort", "network_error", "insufficient_system_resource"),
        *("malformed_function_call", "function_call_filter"),
    ),
}
_FINISH_OF = {given: finish for finish, names in _FINISHES.items() for given in names}
_BLOCK_TEXT = ("text", "summary", "thinking")
_USUAL_FIELDS = frozenset({"content", "role"})


class ChatReplyBuilder(ReplyBuilder):
    def __init__(self, endpoint: Endpoint, on_text: OnText | None, max_bytes: int) -> None:
        super().__init__(endpoint, on_text, max_bytes)
        self._fragments = CallCollector()
        self._extra: dict[str, Any] = {}

    def add(self, chunk: Any) -> None:
        if self.recognised and (text := _only_text(chunk)):
            self._text("content", text)
            return
        if not isinstance(chunk, dict):
            for item in chunk if isinstance(chunk, list) else ():
                if isinstance(item, dict):
                    self.add(item)
            return
        if usage := chunk.get("usage") or as_object(chunk.get("x_groq")).get("usage"):
            self._count(usage)
        choices = chunk.get("choices")
        if isinstance(choices, list):
            if not self.recognised:
                self.recognised, self.fingerprint = True, string(chunk.get("system_fingerprint"))
            if choices and isinstance(choices[0], dict):
                self._choice(choices[0])
        elif chunk.get("object") == "error" or chunk.get("type") == "error":
            raise ErrorResponse(200, chunk)
        if chunk.get("error") or ("x_groq" in chunk and as_object(chunk["x_groq"]).get("error")):
            raise ErrorResponse(200, chunk if chunk.get("error") else chunk["x_groq"])

    def _calls(self) -> list[ToolCall]:
        return self._fragments.calls()

    def _provider_fields(self, *, with_calls: bool) -> dict[str, Any]:
        return self._extra if with_calls else {}

    def _choice(self, choice: dict[str, Any]) -> None:
        delta = choice.get("delta")
        # A whole message after deltas only repeats them.
        if not delta and not self.size and isinstance(choice.get("message"), dict):
            delta = choice["message"]
            if isinstance(calls := delta.get("tool_calls"), list):
                delta["tool_calls"] = [as_object(call) | {"index": index} for index, call in enumerate(calls)]
            self.finish = self.finish or "stop"
        if isinstance(delta, dict):
            usual = delta.keys() <= _USUAL_FIELDS
            if not usual:
                self._reasoning(delta)
            content = delta.get("content")
            if isinstance(content, str):
                self._text("content", content)
            elif isinstance(content, list):
                self._parts(content)
            if not usual:
                self._text("content", string(delta.get("refusal")))
                for fragment in objects_in(delta.get("tool_calls")):
                    self._grow(self._fragments.add(fragment))
                for note in objects_in(delta.get("annotations")):
                    self._cite(as_object(note.get("url_citation")))
        if usage := choice.get("usage"):
            self._count(usage)
        # A later "stop" must not hide that the answer was cut off.
        if (given := choice.get("finish_reason")) and self.finish in ("", "stop"):
            self.finish = _FINISH_OF.get(string(given).lower().partition(":")[0], "stop")
        if choice.get("error"):
            raise ErrorResponse(200, {"error": choice["error"]})

    def _reasoning(self, delta: dict[str, Any]) -> None:
        """Takes the reasoning once, though hosts send it under up to three names."""
        text = ""
        for name in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(name), str) and not text:
                text = delta[name]
                if text or "reasoning_field" not in self._extra:
                    self._extra["reasoning_field"] = name
        for name in ("reasoning_details", "thinking_blocks"):
            if blocks := objects_in(delta.get(name)):
                text = text or "".join(string(block.get(part)) for block in blocks for part in _BLOCK_TEXT)
                for block in blocks:
                    self._grow(_merge_block(self._extra.setdefault(name, []), block))
        if extra := delta.get("extra_content"):
            self._grow(len(json.dumps(extra)))
            self._extra["extra_content"] = extra
        self._text("reasoning", text)

    def _parts(self, parts: list[Any]) -> None:
        for part in objects_in(parts):
            if part.get("type") in ("thinking", "reasoning"):
                thought = part.get("thinking") or part.get("text")
                inner = "".join(string(item.get("text")) for item in objects_in(thought))
                self._text("reasoning", string(thought) or inner)
            else:
                self._text("content", string(part.get("text") or part.get("refusal")))

    def _count(self, usage: Any) -> None:
        usage = as_object(usage)
        if not (prompt := token_count(usage.get("prompt_tokens"))):
            return
        read, wrote = (
            as_object(usage.get("prompt_tokens_details")),
            as_object(usage.get("completion_tokens_details")),
        )
        shown = token_count(usage.get("completion_tokens"))
        # Gemini and xAI count reasoning in the total alone.
        completion = max(shown, token_count(usage.get("total_tokens")) - prompt)
        self._usage = Usage(
            prompt,
            completion,
            token_count(read.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")),
            token_count(read.get("cache_write_tokens") or usage.get("cache_creation_input_tokens")),
            token_count(wrote.get("reasoning_tokens")) or (completion - shown if shown else 0),
        )


def _only_text(chunk: Any) -> str:
    """The text of a chunk that says nothing else, as nearly all do. Empty for any other chunk."""
    try:
        [choice] = chunk["choices"]
        [(name, text)] = choice["delta"].items()
    except (AttributeError, KeyError, TypeError, ValueError):
        return ""
    more = choice.get("finish_reason") or chunk.get("usage") or "usage" in choice
    unusual = "error" in chunk or "error" in choice or "x_groq" in chunk
    return text if name == "content" and isinstance(text, str) and not (more or unusual) else ""


def _merge_block(blocks: list[dict[str, Any]], piece: dict[str, Any]) -> int:
    """Joins a piece to its signed block, which streams as text and then a signature, and must go back whole.

    Returns about how many bytes were added.
    """
    last = blocks[-1] if blocks else None
    if (
        last is None
        or "data" in piece
        or last.get("signature")
        or (last.get("type"), last.get("index")) != (piece.get("type"), piece.get("index"))
    ):
        blocks.append(piece)
        return len(json.dumps(piece))
    size = 0
    for name, value in piece.items():
        if name in _BLOCK_TEXT:
            last[name] = string(last.get(name)) + string(value)
            size += byte_length(string(value))
        elif value and value != last.get(name):
            last[name] = value
            size += len(name) + len(json.dumps(value))
    return size
