"""The official SDKs behind one face, so that a test can run in each of the gateway's protocols."""

import json
from dataclasses import dataclass

import anthropic
import openai

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
PROTOCOLS = ("chat", "responses", "anthropic")


@dataclass
class Heard:
    text: str
    calls: list
    """(id, name, arguments)"""
    reasoning: str
    tokens: tuple
    """Of the whole prompt, of the output, and from the cache."""


class Client:
    """Keeps a history as a program would, by appending what the SDK gave it."""

    def __init__(self, api, session="", stream=False, **options):
        self.history, self.stream = [], stream
        headers = {"X-Session-Id": session} if session else {}
        self.sdk = self.connect(
            api, api_key=api.token, default_headers=headers, max_retries=0, timeout=60, **options
        )

    def connect(self, api, **options):
        return openai.OpenAI(base_url=f"{api.url}/v1", **options)

    def say(self, text, **options):
        self.history.append({"role": "user", "content": text})
        return self.ask(**options)


class Chat(Client):
    def ask(self, system="Be brief.", tools=False, keep=0, **options):
        messages = [{"role": "system", "content": system}, *self.history[-keep:]]
        options = {"model": "Scripted", "messages": messages, **options}
        if tools:
            function = {"name": "weather", "parameters": SCHEMA, "strict": True}
            options["tools"] = [{"type": "function", "function": function}]
        if self.stream:
            with self.sdk.chat.completions.stream(
                **options, stream_options={"include_usage": True}
            ) as events:
                whole = events.get_final_completion()
        else:
            whole = self.sdk.chat.completions.create(**options)
        message, usage = whole.choices[0].message, whole.usage
        self.history.append(message.to_dict())
        calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()]
        tokens = usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details.cached_tokens
        return Heard(message.content or "", calls, getattr(message, "reasoning_content", ""), tokens)

    def result(self, id, text, picture=None):
        shown = [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{picture}"}}] * bool(
            picture
        )
        self.history.append(
            {"role": "tool", "tool_call_id": id, "content": [{"type": "text", "text": text}, *shown]}
        )


class Responses(Client):
    def ask(self, system="Be brief.", tools=False, keep=0, **options):
        options = {"model": "Scripted", "instructions": system, "input": self.history[-keep:], **options}
        if tools:
            options["tools"] = [{"type": "function", "name": "weather", "parameters": SCHEMA}]
        if self.stream:
            with self.sdk.responses.stream(**options) as events:
                streamed = "".join(
                    event.delta for event in events if event.type == "response.output_text.delta"
                )
                whole = events.get_final_response()
            assert streamed == whole.output_text
        else:
            whole = self.sdk.responses.create(**options)
        self.history += [item.to_dict(warnings=False) for item in whole.output]
        calls = [
            (i.call_id, i.name, json.loads(i.arguments)) for i in whole.output if i.type == "function_call"
        ]
        reasoning = "".join(part.text for i in whole.output if i.type == "reasoning" for part in i.summary)
        usage = whole.usage
        tokens = usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens
        return Heard(whole.output_text, calls, reasoning, tokens)

    def result(self, id, text, picture=None):
        shown = [{"type": "input_image", "image_url": f"data:image/png;base64,{picture}"}] * bool(picture)
        output = [{"type": "input_text", "text": text}, *shown]
        self.history.append({"type": "function_call_output", "call_id": id, "output": output})


class Anthropic(Client):
    def connect(self, api, **options):
        return anthropic.Anthropic(base_url=api.url, **options)

    def ask(self, system="Be brief.", tools=False, keep=0, **options):
        options = {"model": "Scripted", "system": system, "messages": self.history[-keep:], **options}
        options = {"max_tokens": 1000, "thinking": {"type": "adaptive"}, **options}
        if tools:
            options["tools"] = [{"name": "weather", "input_schema": SCHEMA}]
        if self.stream:
            with self.sdk.messages.stream(**options) as events:
                whole = events.get_final_message()
        else:
            whole = self.sdk.messages.create(**options)
        self.history.append({"role": "assistant", "content": whole.content})
        calls = [(block.id, block.name, block.input) for block in whole.content if block.type == "tool_use"]
        assert whole.stop_reason == ("tool_use" if calls else "end_turn")
        text, thinking = (
            "".join(getattr(b, kind) for b in whole.content if b.type == kind)
            for kind in ("text", "thinking")
        )
        usage = whole.usage
        prompt = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
        return Heard(text, calls, thinking, (prompt, usage.output_tokens, usage.cache_read_input_tokens))

    def result(self, id, text, picture=None):
        source = {"type": "base64", "media_type": "image/png", "data": picture}
        content = [{"type": "text", "text": text}, *[{"type": "image", "source": source}] * bool(picture)]
        block = {"type": "tool_result", "tool_use_id": id, "content": content}
        self.history.append({"role": "user", "content": [block]})


CLIENTS = {"chat": Chat, "responses": Responses, "anthropic": Anthropic}
