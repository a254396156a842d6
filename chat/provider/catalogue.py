"""Reads an endpoint's list of models."""

from typing import Any

from chat.provider.adapter import ModelInfo
from chat.provider.failures import Complaint, not_an_api
from chat.provider.text import clean, string

MAX_MODELS = 5000
# llama.cpp's n_ctx_train is left out on purpose: the window that it serves is usually far smaller.
_WINDOW_FIELDS = (
    *("n_ctx", "loaded_context_length", "max_model_len"),
    *("context_window", "context_length", "max_context_length", "max_input_tokens"),
)


def read_models(listing: Any, key: str) -> list[ModelInfo]:
    if isinstance(listing, dict) and listing.get("error"):
        raise Complaint(200, listing)
    # Ollama's data is null until a model has been pulled.
    entries = (listing["data"] or []) if isinstance(listing, dict) and "data" in listing else listing
    if not isinstance(entries, list):
        raise not_an_api()
    models = {}
    for entry in entries[:MAX_MODELS]:
        if isinstance(entry, dict) and 0 < len(name := clean(string(entry.get("id")), key)) <= 500:
            models[name] = ModelInfo(name, _window(entry))
    return sorted(models.values(), key=lambda model: model.id.casefold())


def _window(entry: dict[str, Any]) -> int | None:
    fields = entry | entry["meta"] if isinstance(entry.get("meta"), dict) else entry
    sizes = map(fields.get, _WINDOW_FIELDS)
    return next((size for size in sizes if type(size) is int and 0 < size < 2**31), None)
