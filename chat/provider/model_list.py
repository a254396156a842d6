"""Reads an endpoint's list of models, and the windows that its server reports."""

from typing import Any

from chat.provider.adapter import ModelInfo
from chat.provider.failures import ErrorResponse, not_an_api
from chat.provider.text import as_object, clean, objects_in, string, token_count

MAX_MODELS = 5000
# llama.cpp's n_ctx_train is left out on purpose: the window that it serves is usually far smaller.
_WINDOW_FIELDS = (
    *("n_ctx", "loaded_context_length", "max_model_len"),
    *("context_window", "context_length", "max_context_length", "max_input_tokens"),
)


def read_models(page: Any, key: str) -> dict[str, ModelInfo]:
    """The models on one page of a listing, by id."""
    if isinstance(page, dict) and page.get("error"):
        raise ErrorResponse(200, page)
    # Ollama's data is null until a model has been pulled.
    entries = (page["data"] or []) if isinstance(page, dict) and "data" in page else page
    if not isinstance(entries, list):
        raise not_an_api()
    models = {}
    for entry in objects_in(entries[:MAX_MODELS]):
        if 0 < len(name := clean(string(entry.get("id")), key)) <= 500:
            fields = entry | as_object(entry.get("meta"))
            sizes = (token_count(fields.get(field)) for field in _WINDOW_FIELDS)
            models[name] = ModelInfo(name, next(filter(None, sizes), None))
    return models


def next_page(page: Any) -> dict[str, str] | None:
    """The query that asks for the page after this one, or None on the last."""
    page = as_object(page)
    for given, asked in (("nextPageToken", "pageToken"), ("next_page_token", "page_token")):
        if token := string(page.get(given)):
            return {asked: clean(token, "")}
    entries = objects_in(page.get("data"))
    if not (page.get("has_more") and entries):
        return None
    last = clean(string(page.get("last_id") or entries[-1].get("id")), "")
    # Anthropic's name for the cursor, and for the rest OpenAI's too.
    return {"after_id": last} | ({} if entries[-1].get("type") == "model" else {"after": last})


def is_ollamas(page: Any) -> bool:
    return any(entry.get("owned_by") == "library" for entry in objects_in(as_object(page).get("data")))


def ollama_windows(running: Any) -> dict[str, int]:
    """The windows of the loaded models in an answer of /api/ps, under each name that Ollama takes."""
    windows: dict[str, int] = {}
    for entry in objects_in(as_object(running).get("models")):
        if window := token_count(entry.get("context_length")):
            name = string(entry.get("name") or entry.get("model"))
            windows |= {name: window, name.removesuffix(":latest"): window}
    return windows
