"""Calls models. Each protocol has a folder, and all of them are behind one adapter."""

from chat.provider.adapter import (
    Adapter,
    Citation,
    ContextOverflow,
    Embeddings,
    Endpoint,
    ModelInfo,
    Notice,
    ProviderError,
    Reply,
)
from chat.provider.protocols import AnthropicMessages, ChatCompletions, Responses, adapter_for, encode

__all__ = [
    "Adapter",
    "AnthropicMessages",
    "ChatCompletions",
    "Citation",
    "ContextOverflow",
    "Embeddings",
    "Endpoint",
    "ModelInfo",
    "Notice",
    "ProviderError",
    "Reply",
    "Responses",
    "adapter_for",
    "encode",
]
