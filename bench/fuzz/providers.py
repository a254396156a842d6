"""A provider's answers: streams in the three protocols, error bodies, model lists and embeddings."""

import json
import struct
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from itertools import pairwise

from bench.fuzz.checks import assert_sendable, assert_storable
from bench.fuzz.mutations import change_bytes, change_json, encoded
from chat.core.messages import Message, Request
from chat.provider import Endpoint, ProviderError, model_list
from chat.provider.embeddings import read_embeddings
from chat.provider.event_stream import DONE, EventReader
from chat.provider.failures import ErrorResponse
from chat.provider.protocols import PROTOCOLS
from tests.support import model_streams
from tests.support.model import Say
from tests.support.stack import ROOT

KEY = "sk-test-not-a-real-key-0000"
MAX_BYTES = 1 << 15
WRITERS = {
    "chat": model_streams.ChatStream,
    "responses": model_streams.ResponsesStream,
    "anthropic": model_streams.AnthropicStream,
}
DOCUMENTS = {
    "models": {"data": [{"id": "m", "meta": {"n_ctx": 4096}, "owned_by": "library"}], "has_more": True},
    "running": {"models": [{"name": "m:latest", "context_length": 4096}]},
    "vectors": {
        "data": [{"index": at, "embedding": [0.5, -1]} for at in (1, 0)],
        "usage": {"total_tokens": 2},
    },
    "headers": {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT", "retry-after-ms": "soon"},
}


@cache
def _recorded(failed):
    """The JSON values of each response in the provider tests' cases."""
    found = []
    for file in sorted(ROOT.glob("tests/chat/provider/cases/*.json")):
        for response in json.loads(file.read_text())["responses"]:
            if (response["status"] != 200) == failed:
                found.append(_values("".join(response["writes"])))
    return list(filter(None, found))


def _values(stream):
    values = []
    with suppress(ProviderError):
        for value in EventReader().feed(f"{stream}\n\n".encode(errors="replace")):
            values += [] if value is DONE else [value]
    return values


@cache
def _scripted(protocol):
    say = Say(reasoning="Look.", usage=(90, 9, 20, 10, 3), cites=[("https://example.com/a", "Tides")])
    writer = WRITERS[protocol](say)
    events = [
        writer.begin(),
        writer.reasoning("Look."),
        writer.text("<think>Hm</think>Snö "),
        writer.text(KEY),
    ]
    events += [writer.call("c1", "look", '{"city": "Oslo", "days": [1.5]}'), writer.end("tool_calls")]
    return _values("".join(events))


@cache
def _whole(protocol):
    """The answer of a server that does not stream."""
    if protocol == "responses":
        return [_scripted(protocol)[-1]["response"] | {"object": "response"}]
    blocks = [
        {"type": "thinking", "thinking": "Look.", "signature": "sealed"},
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "tides"}},
        {"type": "text", "text": "Noon.", "citations": [{"url": "https://example.com/a", "title": "Tides"}]},
        {"type": "tool_use", "id": "c1", "name": "look", "input": {"days": 1.5}},
    ]
    return [{"type": "message", "content": blocks, "stop_reason": "pause_turn", "usage": {"input_tokens": 9}}]


def stream(protocol, chance):
    other = chance.choice(_recorded(failed=False)) if protocol == "chat" else _whole(protocol)
    events = chance.choice((_scripted(protocol), other))
    if structural := chance.random() < 0.75:
        events = change_json(chance, events)
    ending = chance.choice((b"\n\n", b"\r\n\r\n", b"\n"))
    data = b"".join(b"data: " + encoded(event) + ending for event in events)
    data += b"data: [DONE]\n\n" * (protocol == "chat")
    data = data if structural else change_bytes(chance, data)
    cuts = sorted({0, len(data), *(chance.randint(0, len(data)) for _ in range(8))})
    pieces = [data[start:end] for start, end in pairwise(cuts)]

    def check():
        code, reply = _read(protocol, [data])
        split_code, split = _read(protocol, pieces)
        assert (code, _said(reply)) == (split_code, _said(split)), "It matters where the bytes are cut"
        if reply:
            stored = asdict(reply) | {"quirks": None}
            assert_storable(json.loads(text := json.dumps(stored)))
            assert KEY not in text, "The key got through"
            answer = Message(
                "assistant", reply.content, reply.reasoning, reply.tool_calls, "", 2, "mine", reply.extra
            )
            assert_sendable(Request((Message("user", "Hello"), answer)))
        return "refused" if code else "read"

    return data, check


def _said(reply):
    return reply and (reply.content, reply.reasoning, [(c.name, c.arguments) for c in reply.tool_calls])


def _read(protocol, pieces):
    """Reads a stream as the transport does. Returns an error's code, and the reply or what there is of it."""
    shown, code = {"content": "", "reasoning": ""}, ""

    def on_text(field, text):
        shown[field] += text

    builder = PROTOCOLS[protocol].builder(Endpoint("", "", KEY), on_text, MAX_BYTES)
    try:
        for value in _events(pieces):
            if value is DONE or builder.ended:
                break
            builder.add(value)
        reply = builder.reply({})
    except (ErrorResponse, ProviderError) as error:
        code, reply = _explained(error).code, builder.partial()
    assert tuple(shown.values()) == (_said(reply) or ("", ""))[:2], "The stored text is not what was shown"
    return code, reply


def _events(pieces):
    reader = EventReader()
    for piece in filter(None, pieces):
        yield from reader.feed(piece)
    yield from reader.close()


def _explained(error):
    error = error.explain(KEY) if isinstance(error, ErrorResponse) else error
    assert_storable(error.message)
    assert KEY not in error.message, "The key got through"
    assert len(error.message) < 1000
    return error


def other_answers(chance):
    changed = change_json(chance, DOCUMENTS | {"errors": chance.choice(_recorded(failed=True))})
    given = changed.get("headers") if isinstance(changed.get("headers"), dict) else {}
    headers, status = {name: str(value) for name, value in given.items()}, chance.choice((200, 400, 429, 503))

    def check():
        _explained(ErrorResponse(status, changed.get("errors"), headers))
        model_list.next_page(page := changed.get("models"))
        model_list.ollama_windows(changed.get("running"))
        try:
            assert_storable(list(model_list.read_models(page, KEY)))
            for vector in read_embeddings(changed.get("vectors"), 2).vectors:
                struct.pack(f"<{len(vector)}f", *vector)
        except (ErrorResponse, ProviderError) as error:
            _explained(error)
            return "refused"
        return "read"

    return encoded(changed), check


TARGETS = {f"provider-{name}": partial(stream, name) for name in WRITERS} | {"provider-other": other_answers}
