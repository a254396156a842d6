"""The Chat Completions wire format to and from the core's types, behind one adapter protocol."""

from chat.provider.adapter import Adapter, ContextOverflow, Endpoint, ModelInfo, ProviderError, Reply
from chat.provider.client import ChatCompletions
from chat.provider.encoding import encode

__all__ = [
    "Adapter",
    "ChatCompletions",
    "ContextOverflow",
    "Endpoint",
    "ModelInfo",
    "ProviderError",
    "Reply",
    "encode",
]
