"""The table of protocols, by the name that a profile gives."""

from typing import Any

import aiohttp

from chat.core.messages import Request
from chat.provider.adapter import Adapter, Endpoint
from chat.provider.anthropic import encoding as anthropic_encoding
from chat.provider.anthropic.replies import AnthropicReplyBuilder
from chat.provider.chat_completions import encoding as chat_encoding
from chat.provider.chat_completions.replies import ChatReplyBuilder
from chat.provider.client import HttpAdapter
from chat.provider.responses import encoding as responses_encoding
from chat.provider.responses.replies import ResponsesReplyBuilder


class ChatCompletions(HttpAdapter):
    route = "chat/completions"
    write_body = staticmethod(chat_encoding.write_body)
    builder = ChatReplyBuilder


class Responses(HttpAdapter):
    route = "responses"
    write_body = staticmethod(responses_encoding.write_body)
    builder = ResponsesReplyBuilder


class AnthropicMessages(HttpAdapter):
    route = "messages"
    write_body = staticmethod(anthropic_encoding.write_body)
    builder = AnthropicReplyBuilder
    credentials = staticmethod(anthropic_encoding.credentials)


PROTOCOLS: dict[str, type[HttpAdapter]] = {
    "chat": ChatCompletions,
    "responses": Responses,
    "anthropic": AnthropicMessages,
}


def adapter_for(endpoint: Endpoint, session: aiohttp.ClientSession, **limits: Any) -> Adapter:
    """The adapter that speaks the endpoint's protocol. `limits` are HttpAdapter's keyword arguments."""
    return PROTOCOLS[endpoint.protocol](session, **limits)


def encode(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    """The body that a call would send first. The same input gives the same body, which caches need."""
    return PROTOCOLS[endpoint.protocol].prepare(request, endpoint).body
