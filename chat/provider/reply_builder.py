"""What reading an answer takes in every protocol: clean text, size limits, citations and the verdict."""

import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from chat.core.messages import TextField, ToolCall, Usage
from chat.provider import notices
from chat.provider.adapter import Citation, Endpoint, OnText, ProviderError, Reply
from chat.provider.failures import too_large
from chat.provider.text import Cleaner, ThinkSplitter, byte_length, clean, clean_json, string

MAX_CITATIONS = 50
_LINK = re.compile(r"https?://[^\s\0]{1,2000}", re.IGNORECASE)


class ReplyBuilder(ABC):
    """Builds a reply from a protocol's events, passing its text on as it comes."""

    def __init__(self, endpoint: Endpoint, on_text: OnText | None, max_bytes: int) -> None:
        self.size = 0
        """Bytes of output so far. Once there are any, the call is never retried."""
        self.finish = ""
        """stop, length, content_filter or error, once the provider has said."""
        self.ended = False
        """The protocol's last event has come."""
        self.busy = False
        """The provider is reasoning or searching, and may be silent for long."""
        self.recognised = False
        """Whether anything so far looked like this protocol."""
        self.fingerprint = ""
        """What the server calls its software."""
        self.output_limit: int | None = None
        self._key = endpoint.api_key
        self._quirks = endpoint.quirks
        self._on_text = on_text
        self._max_bytes = max_bytes
        self._texts: dict[TextField, list[str]] = {"reasoning": [], "content": []}
        self._gathered: list[str] = []
        self._gathered_field: TextField = "content"
        self._cleaners = {name: Cleaner(self._key) for name in self._texts}
        self._think = ThinkSplitter()
        self._usage: Usage | None = None
        self._citations: dict[str, Citation] = {}
        self._searched = False
        self._refusal = ""

    @abstractmethod
    def add(self, chunk: Any) -> None:
        """Takes one event, or a whole answer. Raises ErrorResponse for an error among them."""

    @abstractmethod
    def _calls(self) -> list[ToolCall]:
        """The tool calls as they were sent."""

    @abstractmethod
    def _provider_fields(self, *, with_calls: bool) -> dict[str, Any]:
        """What must go back to the provider with this message."""

    def pass_on(self) -> None:
        """Cleans the text of the events since the last call, and gives it to `on_text` in one piece."""
        if not self._gathered:
            return
        name, text = self._gathered_field, "".join(self._gathered)
        self._gathered.clear()
        if self._think.done or name == "reasoning":
            self._emit(name, self._cleaners[name].feed(text))
        else:
            for found, piece in self._think.feed(text):
                self._emit(found, self._cleaners[found].feed(piece))

    def resume(self, body: dict[str, Any]) -> dict[str, Any] | None:
        """The body that takes up an answer which the provider paused, or None if it did not."""
        return None

    def reply(self, tool_names: Mapping[str, str]) -> Reply:
        """The reply, once the provider has said that it is over. Raises if it is no answer."""
        if self.finish == "content_filter":
            said = f" The provider said: {clean(self._refusal, self._key)[:300]}" if self._refusal else ""
            raise ProviderError(
                "content_filter",
                "The provider's content filter stopped this answer. "
                f"Reword the message or use another model.{said}",
            )
        if self.finish == "error":
            raise ProviderError(
                "provider_error", "The provider failed while writing the answer. Try again.", transient=True
            )
        if self.finish == "length":
            reply = self._built("length")
            if not (reply.content or reply.reasoning or self._calls()):
                raise ProviderError("empty_answer", notices.OUTPUT_LIMIT.message)
            reasoned = reply.reasoning or (reply.usage and reply.usage.reasoning_tokens)
            unexplained = reasoned or not reply.content
            return replace(reply, notices=(notices.OUTPUT_LIMIT,)) if unexplained else reply
        calls = self._clean_calls(tool_names)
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
        self.pass_on()
        for name, text in self._think.flush():
            self._emit(name, self._cleaners[name].feed(text))
        for name, cleaner in self._cleaners.items():
            self._emit(name, cleaner.flush())
        return Reply(
            content="".join(self._texts["content"]),
            reasoning="".join(self._texts["reasoning"]),
            tool_calls=calls,
            finish_reason=finish,
            usage=self._usage and _consistent(self._usage),
            extra=clean_json(self._provider_fields(with_calls=bool(calls)), self._key),
            quirks=self._quirks,
            citations=tuple(self._citations.values()),
            searched=self._searched,
        )

    def _clean_calls(self, tool_names: Mapping[str, str]) -> tuple[ToolCall, ...]:
        """The calls, each with an id of its own. `tool_names` maps wire names back to the tools' own."""
        calls: dict[str, ToolCall] = {}
        for call in self._calls():
            name, arguments = clean(call.name, self._key)[:200], clean(call.arguments, self._key)
            if not name and not arguments:
                continue
            call_id = clean(call.id, self._key)
            if not call_id or call_id in calls or len(call_id) > 200:
                call_id = secrets.token_hex(5)[:9]
            arguments = arguments if arguments.strip() else "{}"
            extra = clean_json(call.extra, self._key)
            calls[call_id] = ToolCall(call_id, tool_names.get(name, name), arguments, extra)
        return tuple(calls.values())

    def _text(self, name: TextField, text: str) -> None:
        if not text:
            return
        self._grow(byte_length(text))
        if name != self._gathered_field:
            self.pass_on()
            self._gathered_field = name
        self._gathered.append(text)

    def _new_paragraph(self, name: TextField) -> None:
        """Keeps the next text apart from that of an earlier block."""
        self.pass_on()
        if self._texts[name] and not self._texts[name][-1].endswith("\n"):
            self._text(name, "\n\n")

    def _cite(self, source: Mapping[str, Any]) -> None:
        url = clean(string(source.get("url")), self._key)
        if _LINK.fullmatch(url) and url not in self._citations and len(self._citations) < MAX_CITATIONS:
            title, text = string(source.get("title")), string(source.get("cited_text"))
            self._citations[url] = Citation(url, clean(title, self._key)[:300], clean(text, self._key)[:1000])
            self._searched = True

    def _emit(self, name: TextField, text: str) -> None:
        if text:
            self._texts[name].append(text)
            if self._on_text:
                self._on_text(name, text)

    def _grow(self, size: int) -> None:
        self.size += size
        if self.size > self._max_bytes:
            raise too_large(self._max_bytes)


def _consistent(usage: Usage) -> Usage:
    """Usage whose parts fit their totals. Some gateways leave cached tokens out of the prompt's count."""
    cache = usage.cached_tokens + usage.cache_write_tokens
    prompt = usage.prompt_tokens + (cache if cache > usage.prompt_tokens else 0)
    if prompt >= 2**31:
        return Usage(2**31 - 1, min(usage.completion_tokens, 2**31 - 1))
    completion = min(max(usage.completion_tokens, usage.reasoning_tokens), 2**31 - 1)
    return replace(usage, prompt_tokens=prompt, completion_tokens=completion)
