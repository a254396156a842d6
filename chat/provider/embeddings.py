"""Reads the answer of an /embeddings route."""

from typing import Any

from chat.core.messages import Usage
from chat.provider.adapter import Embeddings, ProviderError
from chat.provider.failures import ErrorResponse

LARGEST = 3e38
"""About the most that a 32-bit float holds. NaN is not below it either."""


def read_embeddings(document: Any, count: int) -> Embeddings:
    """Raises unless there are `count` vectors of finite numbers, all of one length."""
    if isinstance(document, dict) and document.get("error"):
        raise ErrorResponse(200, document)
    try:
        # Gemini leaves out the index 0.
        items = sorted(document["data"], key=lambda item: item.get("index") or 0)
        vectors = [item["embedding"] for item in items]
        whole = len(vectors) == count and all(
            isinstance(vector, list)
            and 0 < len(vector) == len(vectors[0])
            and sum(map(abs, vector)) < LARGEST
            for vector in vectors
        )
    except (TypeError, KeyError, AttributeError, OverflowError):
        whole = False
    if not whole:
        raise ProviderError(
            "bad_response",
            "The endpoint did not answer with one vector for each text. "
            "Check that the profile's model is an embedding model.",
        )
    usage = document.get("usage")
    tokens = usage.get("prompt_tokens") or usage.get("total_tokens") if isinstance(usage, dict) else None
    return Embeddings(vectors, Usage(tokens, 0) if type(tokens) is int and 0 < tokens < 2**31 else None)
