"""Builds a reply from Chat Completions chunks, passing its text on as it comes."""

import json
from collections.abc import Mapping
from typing import Any

from chat.core.messages import TextField, ToolCall, Usage
from chat.provider.adapter import Endpoint, OnText, ProviderError, Reply
from chat.provider.calls import CallCollector
from chat.provider.failures import Complaint, too_large
from chat.provider.text import Cleaner, ThinkSplitter, byte_length, clean_json, string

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


class ReplyBuilder:
    def __init__(self, endpoint: Endpoint, on_text: OnText | None, max_bytes: int) -> None:
        self.size = 0
        """Bytes of output so far. Once there are any, the call is never retried."""
        self.finish = ""
        self.recognised = False
        """Whether anything so far looked like Chat Completions."""
        self._endpoint = endpoint
        self._key = endpoint.api_key
        self._on_text = on_text
        self._max_bytes = max_bytes
        self._texts: dict[TextField, list[str]] = {"reasoning": [], "content": []}
        self._cleaners = {name: Cleaner(self._key) for name in self._texts}
        self._think = ThinkSplitter()
        self._calls = CallCollector()
        self._usage: Usage | None = None
        self._extra: dict[str, Any] = {}

    def add(self, chunk: Any) -> None:
        if not isinstance(chunk, dict):
            for item in chunk if isinstance(chunk, list) else ():
                if isinstance(item, dict):
                    self.add(item)
            return
        if usage := chunk.get("usage") or _object(chunk.get("x_groq")).get("usage"):
            self._count(usage)
        choices = chunk.get("choices")
        if isinstance(choices, list):
            self.recognised = True
            if choices and isinstance(choices[0], dict):
                self._choice(choices[0])
        elif chunk.get("object") == "error" or chunk.get("type") == "error":
            raise Complaint(200, chunk)
        if chunk.get("error") or ("x_groq" in chunk and _object(chunk["x_groq"]).get("error")):
            raise Complaint(200, chunk if chunk.get("error") else chunk["x_groq"])

    def reply(self, tool_names: Mapping[str, str]) -> Reply:
        """The reply, once the provider has said that it is over. Raises if it is no answer."""
        if self.finish == "content_filter":
            raise ProviderError(
                "content_filter",
                "The provider's content filter stopped this answer. Reword the message or use another model.",
            )
        if self.finish == "error":
            raise ProviderError(
                "provider_error", "The provider failed while writing the answer. Try again.", transient=True
            )
        if self.finish == "length":
            if not self.size:
                raise ProviderError(
                    "empty_answer",
                    "The model reached its output limit before it wrote anything, probably while reasoning. "
                    "Raise the profile's output limit.",
                )
            return self._built("length")
        calls = self._calls.finish(tool_names, self._key)
        reply = self._built("tool_calls" if calls else "stop", calls)
        if not calls and not reply.content.strip():
            raise ProviderError(
                "empty_answer",
                "The model sent an empty answer. Try again. If it keeps happening, check that the profile's "
                "context window is no larger than the model's.",
            )
        return reply

    def partial(self) -> Reply | None:
        """What is worth keeping after a failure. It has no tool calls: they may be half written."""
        reply = self._built("content_filter" if self.finish == "content_filter" else "error")
        return reply if reply.content or reply.reasoning or reply.usage else None

    def _built(self, finish: str, calls: tuple[ToolCall, ...] = ()) -> Reply:
        for name, text in self._think.flush():
            self._emit(name, self._cleaners[name].feed(text))
        for name, cleaner in self._cleaners.items():
            self._emit(name, cleaner.flush())
        return Reply(
            content="".join(self._texts["content"]),
            reasoning="".join(self._texts["reasoning"]),
            tool_calls=calls,
            finish_reason=finish,
            usage=self._usage,
            # Only a message with calls is ever sent back with its provider-only fields.
            extra=clean_json(self._extra, self._key) if calls else {},
            quirks=self._endpoint.quirks,
        )

    def _choice(self, choice: dict[str, Any]) -> None:
        delta = choice.get("delta")
        # A whole message after deltas only repeats them.
        if not delta and not self.size and isinstance(choice.get("message"), dict):
            delta = choice["message"]
            if isinstance(calls := delta.get("tool_calls"), list):
                delta["tool_calls"] = [_object(call) | {"index": index} for index, call in enumerate(calls)]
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
                for fragment in _objects(delta.get("tool_calls")):
                    self._grow(self._calls.add(fragment))
        if usage := choice.get("usage"):
            self._count(usage)
        # A later "stop" must not hide that the answer was cut off.
        if (given := choice.get("finish_reason")) and self.finish in ("", "stop"):
            self.finish = _FINISH_OF.get(string(given).lower().partition(":")[0], "stop")
        if choice.get("error"):
            raise Complaint(200, {"error": choice["error"]})

    def _reasoning(self, delta: dict[str, Any]) -> None:
        """Hosts send the same reasoning under up to three names, and it counts once."""
        text = ""
        for name in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(name), str) and not text:
                text = delta[name]
                if text or "reasoning_field" not in self._extra:
                    self._extra["reasoning_field"] = name
        for name in ("reasoning_details", "thinking_blocks"):
            if blocks := _objects(delta.get(name)):
                text = text or "".join(string(block.get(part)) for block in blocks for part in _BLOCK_TEXT)
                for block in blocks:
                    self._grow(_merge_block(self._extra.setdefault(name, []), block))
        if extra := delta.get("extra_content"):
            self._grow(len(json.dumps(extra)))
            self._extra["extra_content"] = extra
        self._text("reasoning", text)

    def _parts(self, parts: list[Any]) -> None:
        for part in _objects(parts):
            if part.get("type") in ("thinking", "reasoning"):
                thought = part.get("thinking") or part.get("text")
                inner = "".join(string(item.get("text")) for item in _objects(thought))
                self._text("reasoning", string(thought) or inner)
            else:
                self._text("content", string(part.get("text") or part.get("refusal")))

    def _text(self, name: TextField, text: str) -> None:
        if not text:
            return
        self._grow(byte_length(text))
        if self._think.done or name == "reasoning":
            self._emit(name, self._cleaners[name].feed(text))
        else:
            for found, piece in self._think.feed(text):
                self._emit(found, self._cleaners[found].feed(piece))

    def _emit(self, name: TextField, text: str) -> None:
        if text:
            self._texts[name].append(text)
            if self._on_text:
                self._on_text(name, text)

    def _grow(self, size: int) -> None:
        self.size += size
        if self.size > self._max_bytes:
            raise too_large(self._max_bytes)

    def _count(self, usage: Any) -> None:
        prompt, completion, total = (
            count if type(count := _object(usage).get(name)) is int and 0 < count < 2**31 else 0
            for name in ("prompt_tokens", "completion_tokens", "total_tokens")
        )
        if prompt:
            # Gemini and xAI count reasoning in the total alone.
            self._usage = Usage(prompt, max(completion, total - prompt))


def _merge_block(blocks: list[dict[str, Any]], piece: dict[str, Any]) -> int:
    """A signed block streams as pieces of text and then its signature, and must go back whole.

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


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
