"""Writes an answer as Responses gives it."""

import itertools
import time
import uuid
from collections.abc import Iterator

from chat.core.messages import TextField, ToolCall, Usage
from profiles.tenants.errors import Refusal
from xsession.gateway import errors
from xsession.gateway.answer import Ending, named_event
from xsession.gateway.body import Object
from xsession.gateway.model_request import ModelRequest
from xsession.gateway.responses.tools import read_tools

ECHOED: Object = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "reasoning": None,
    "temperature": None,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": None,
}
INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
EVENTS = {
    "content": ("content_index", "response.content_part", "response.output_text"),
    "reasoning": ("summary_index", "response.reasoning_summary_part", "response.reasoning_summary_text"),
}
"""For each kind of text: the name of its part's index, and those of the events of its part and its text."""


class ResponsesWriter:
    def __init__(self, request: ModelRequest) -> None:
        self._head = {name: request.body.get(name, default) for name, default in ECHOED.items()}
        self._head |= {"id": _id("resp"), "object": "response", "created_at": int(time.time())}
        self._head |= {"model": request.model, "store": False, "previous_response_id": None}
        self._tools = read_tools(request.body)
        self._output: list[Object] = []
        self._numbers = itertools.count()
        self._open: TextField | None = None
        self._open_id = ""
        self._pieces: list[str] = []

    def whole(self, texts: dict[TextField, str], ending: Ending) -> Object:
        for field, text in texts.items():
            self._output.append(_text_item(field, _text_id(field), [_part(field, text)], "completed"))
        self._output += self._last_items(ending)
        return self._ended(ending)

    def begin(self) -> Iterator[bytes]:
        yield self._event("response.created", response=self._response("in_progress"))
        yield self.keep_alive()

    def text(self, field: TextField, text: str) -> Iterator[bytes]:
        _, of_part, of_text = EVENTS[field]
        if field != self._open:
            yield from self._close_text()
            self._open, self._open_id, self._pieces = field, _text_id(field), []
            yield self._added(_text_item(field, self._open_id, [], "in_progress"))
            yield self._text_event(field, f"{of_part}.added", part=_part(field, ""))
        self._pieces.append(text)
        yield self._text_event(field, f"{of_text}.delta", delta=text, logprobs=[])

    def keep_alive(self) -> bytes:
        """An event, since Codex does not count a comment as a sign of life."""
        return self._event("response.in_progress", response=self._response("in_progress"))

    def end(self, ending: Ending) -> Iterator[bytes]:
        yield from self._close_text()
        for item in self._last_items(ending):
            if item["type"] == "reasoning":
                yield self._added(item)
            else:
                holder = "arguments" if item["type"] == "function_call" else "input"
                yield self._added(item | {holder: "", "status": "in_progress"})
                kind = f"response.{item['type']}_{holder}"
                place = {"item_id": item["id"], "output_index": len(self._output)}
                yield self._event(f"{kind}.delta", **place, delta=item[holder])
                yield self._event(f"{kind}.done", **place, name=item["name"], **{holder: item[holder]})
            yield self._done(item)
        response = self._ended(ending)
        yield self._event(f"response.{response['status']}", response=response)

    def fail(self, refusal: Refusal) -> Iterator[bytes]:
        """The SDKs raise at the first of these events, and Codex reads the second."""
        error = errors.openai_body(refusal)["error"]
        told = {"code": error["code"], "message": error["message"]}
        yield self._event("error", **told, param=error["param"], error=error)
        yield self._event("response.failed", response=self._response("failed") | {"error": told})

    def _close_text(self) -> Iterator[bytes]:
        if field := self._open:
            (_, of_part, of_text), text = EVENTS[field], "".join(self._pieces)
            yield self._text_event(field, f"{of_text}.done", text=text, logprobs=[])
            yield self._text_event(field, f"{of_part}.done", part=_part(field, text))
            yield self._done(_text_item(field, self._open_id, [_part(field, text)], "completed"))
            self._open = None

    def _last_items(self, ending: Ending) -> list[Object]:
        state = {
            "type": "reasoning",
            "id": _id("rs"),
            "summary": [],
            "encrypted_content": ending.carried_state,
        }
        return [*([state] if ending.carried_state else []), *map(self._call_item, ending.tool_calls)]

    def _call_item(self, call: ToolCall) -> Object:
        item = self._tools.item_of(call)
        return item | {"id": _id("fc" if item["type"] == "function_call" else "ctc"), "status": "completed"}

    def _ended(self, ending: Ending) -> Object:
        reason = INCOMPLETE.get(ending.finish_reason)
        response = self._response("incomplete" if reason else "completed")
        return response | {"incomplete_details": reason and {"reason": reason}, "usage": _usage(ending.usage)}

    def _response(self, status: str) -> Object:
        unset = dict.fromkeys(("error", "incomplete_details", "usage"))
        return {**self._head, **unset, "status": status, "output": self._output}

    def _added(self, item: Object) -> bytes:
        return self._event("response.output_item.added", output_index=len(self._output), item=item)

    def _done(self, item: Object) -> bytes:
        self._output.append(item)
        return self._event("response.output_item.done", output_index=len(self._output) - 1, item=item)

    def _text_event(self, field: TextField, kind: str, **data: object) -> bytes:
        place = {"item_id": self._open_id, "output_index": len(self._output), EVENTS[field][0]: 0}
        return self._event(kind, **place, **data)

    def _event(self, kind: str, /, **data: object) -> bytes:
        return named_event(kind, sequence_number=next(self._numbers), **data)


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"


def _text_id(field: TextField) -> str:
    return _id("msg" if field == "content" else "rs")


def _part(field: TextField, text: str) -> Object:
    if field == "reasoning":
        return {"type": "summary_text", "text": text}
    return {"type": "output_text", "text": text, "annotations": []}


def _text_item(field: TextField, id: str, parts: list[Object], status: str) -> Object:
    if field == "reasoning":
        return {"type": "reasoning", "id": id, "summary": parts}
    return {"type": "message", "id": id, "role": "assistant", "status": status, "content": parts}


def _usage(usage: Usage) -> Object:
    cache = {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens}
    return {
        "input_tokens": usage.prompt_tokens,
        "input_tokens_details": cache,
        "output_tokens": usage.completion_tokens,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        "total_tokens": usage.prompt_tokens + usage.completion_tokens,
    }
