"""`/v1/embeddings`: passed to an embedding profile, metered, and stored only by `recording.py`."""

import base64
import struct
from dataclasses import dataclass

from django.http import JsonResponse

from chat import calls, runtime
from chat.models import ModelCall
from chat.provider import ProviderError
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid
from profiles.tenants.scoping import tenant_scope
from xsession.gateway import errors
from xsession.gateway.body import Object, positive, strings, text

MOST_TEXTS = 2048


@dataclass(frozen=True)
class EmbeddingRequest:
    model: str
    texts: tuple[str, ...]
    dimensions: int | None
    as_base64: bool


def parse(body: Object) -> EmbeddingRequest:
    if isinstance(given := body.get("input"), list) and any(isinstance(each, int | list) for each in given):
        raise invalid("input", "input must be text, not tokens: each model has a tokenizer of its own.")
    texts = strings(body, "input")
    if not (0 < len(texts) <= MOST_TEXTS and all(texts)):
        raise invalid("input", f"input must hold from 1 to {MOST_TEXTS:,} texts, none of them empty.")
    if (encoding := body.get("encoding_format", "float")) not in ("float", "base64"):
        raise invalid("encoding_format", "encoding_format must be float or base64.")
    model = text(body.get("model"), "model").strip()
    return EmbeddingRequest(model, texts, positive(body, "dimensions"), encoding == "base64")


async def answer(actor: Actor, profile: Profile, request: EmbeddingRequest) -> JsonResponse:
    payer = calls.Payer(actor.principal.id, ModelCall.Purpose.EMBEDDING)
    try:
        with tenant_scope(actor.tenant_id):
            vectors, call = await calls.embed_metered(payer, profile, request.texts, request.dimensions)
    except ProviderError as error:
        raise errors.from_provider(error.code, error.message, error.retry_after) from None
    return await runtime.unlocked(_response, request, vectors, call.prompt_tokens)


def _response(request: EmbeddingRequest, vectors: list[list[float]], tokens: int) -> JsonResponse:
    data = [
        {"object": "embedding", "index": index, "embedding": _packed(vector) if request.as_base64 else vector}
        for index, vector in enumerate(vectors)
    ]
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return JsonResponse({"object": "list", "data": data, "model": request.model, "usage": usage})


def _packed(vector: list[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
