"""A scripted answer's events in each protocol, shaped as the official SDKs read them."""

import itertools
import json

from chat.core.messages import Usage

DONE = "data: [DONE]\n\n"


def event(delta=None, finish=None, **top):
    """One server-sent event holding a Chat Completions chunk."""
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish}
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}
    return f"data: {json.dumps(chunk | top)}\n\n"


def named_event(kind, **fields):
    """One server-sent event of Responses or of Anthropic Messages."""
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class ChatStream:
    def __init__(self, say):
        self.say, self.usage, self.calls = say, say.usage and Usage(*say.usage), itertools.count()

    def begin(self):
        return event({"role": "assistant", "content": ""})

    def reasoning(self, word):
        return event({"reasoning_content": word})

    def text(self, word):
        return event({"content": word})

    def call(self, call_id, name, arguments):
        index = next(self.calls)
        opening = {"index": index, "id": call_id, "type": "function", "function": {"name": name}}
        rest = {"index": index, "function": {"arguments": arguments}}
        return event({"tool_calls": [opening]}) + event({"tool_calls": [rest]})

    def end(self, finish):
        if not (usage := self.usage):
            return event(finish=finish) + DONE
        counts = {"prompt_tokens": usage.prompt_tokens, "completion_tokens": usage.completion_tokens}
        if len(self.say.usage) > 2:
            cache = {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens}
            counts["prompt_tokens_details"] = cache
            counts["completion_tokens_details"] = {"reasoning_tokens": usage.reasoning_tokens}
        return event(finish=finish) + event(choices=[], usage=counts) + DONE


class ResponsesStream(ChatStream):
    def begin(self):
        self.items, self.open, self.said = [], None, ""
        return named_event(
            "response.created", response={"id": "resp_1", "status": "in_progress", "output": []}
        )

    def reasoning(self, word):
        return self._item("reasoning") + self._event("response.reasoning_summary_text.delta", delta=word)

    def text(self, word):
        self.said += word
        return self._item("message") + self._event("response.output_text.delta", delta=word)

    def call(self, call_id, name, arguments):
        opening = self._item(None) + self._item("function_call", call_id=call_id, name=name, arguments="")
        self.items[-1]["arguments"] = arguments
        return opening + self._event("response.function_call_arguments.delta", delta=arguments)

    def end(self, finish):
        closing, reason = self._item(None), {"length": "max_output_tokens"}.get(finish, finish)
        status = "completed" if finish in ("stop", "tool_calls") else "incomplete"
        response = {"id": "resp_1", "status": status, "output": self.items}
        if status == "incomplete":
            response["incomplete_details"] = {"reason": reason}
        if usage := self.usage:
            response["usage"] = {
                "input_tokens": usage.prompt_tokens,
                "output_tokens": usage.completion_tokens,
                "input_tokens_details": {
                    "cached_tokens": usage.cached_tokens,
                    "cache_write_tokens": usage.cache_write_tokens,
                },
                "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
            }
        return closing + named_event(f"response.{status}", response=response)

    def _event(self, kind, **fields):
        return named_event(kind, output_index=len(self.items) - 1, **fields)

    def _item(self, kind, **fields):
        """Closes the open item and opens one of this kind, unless that is open."""
        if kind == self.open:
            return ""
        if self.open == "reasoning":
            summary = [{"type": "summary_text", "text": self.say.reasoning}]
            self.items[-1] |= {"summary": summary, "encrypted_content": f"sealed:{self.say.reasoning}"}
        elif self.open == "message":
            notes = [{"type": "url_citation", "url": url, "title": title} for url, title in self.say.cites]
            part = {"type": "output_text", "text": self.said, "annotations": notes}
            self.items[-1] |= {"role": "assistant", "content": [part]}
        events = self._event("response.output_item.done", item=self.items[-1]) if self.open else ""
        self.open = kind
        if kind:
            self.items.append({"id": f"{kind}_{len(self.items)}", "type": kind, **fields})
            events += self._event("response.output_item.added", item=self.items[-1])
        return events


class AnthropicStream(ChatStream):
    def begin(self):
        self.index, self.open, usage = -1, None, self.usage or Usage(0, 0)
        counts = {
            "input_tokens": usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens,
            "cache_read_input_tokens": usage.cached_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
            "output_tokens": 0,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": counts}
        return named_event("message_start", message=message)

    def reasoning(self, word):
        return self._block("thinking", thinking="") + self._delta("thinking_delta", thinking=word)

    def text(self, word):
        return self._block("text", text="") + self._delta("text_delta", text=word)

    def call(self, call_id, name, arguments):
        opening = self._block(None) + self._block("tool_use", id=call_id, name=name, input={})
        return opening + self._delta("input_json_delta", partial_json=arguments)

    def end(self, finish):
        reasons = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}
        usage = self.usage or Usage(0, 0)
        counts = {
            "output_tokens": usage.completion_tokens,
            "output_tokens_details": {"thinking_tokens": usage.reasoning_tokens},
        }
        last = named_event(
            "message_delta", delta={"stop_reason": reasons.get(finish, "refusal")}, usage=counts
        )
        return self._block(None) + last + named_event("message_stop")

    def _delta(self, kind, **fields):
        return named_event("content_block_delta", index=self.index, delta={"type": kind, **fields})

    def _block(self, kind, **fields):
        """Closes the open block and opens one of this kind, unless that is open."""
        if kind == self.open:
            return ""
        events = ""
        if self.open == "thinking":
            events = self._delta("signature_delta", signature=f"sealed:{self.say.reasoning}")
        for url, title in self.say.cites if self.open == "text" else ():
            citation = {"type": "web_search_result_location", "url": url, "title": title}
            events += self._delta("citations_delta", citation=citation)
        events += named_event("content_block_stop", index=self.index) if self.open else ""
        self.open = kind
        if kind:
            self.index += 1
            events += named_event(
                "content_block_start", index=self.index, content_block={"type": kind, **fields}
            )
        return events


STREAMS = {
    "/v1/chat/completions": ChatStream,
    "/v1/responses": ResponsesStream,
    "/v1/messages": AnthropicStream,
}
