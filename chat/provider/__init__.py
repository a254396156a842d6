"""The Chat Completions wire format to and from the core's types, behind one adapter protocol."""

from chat.provider.adapter import (
    Adapter,
    ContextOverflow,
    Embeddings,
    Endpoint,
    ModelInfo,
    ProviderError,
    Reply,
)
from chat.provider.client import ChatCompletions
from chat.provider.encoding import encode
from chat.provider.protocols import adapter_for

__all__ = [
    "Adapter",
    "ChatCompletions",
    "ContextOverflow",
    "Embeddings",
    "Endpoint",
    "ModelInfo",
    "ProviderError",
    "Reply",
    "adapter_for",
    "encode",
]
