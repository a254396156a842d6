"""A person's embedding model, and the vector of a turn's question.

Only their own text goes to it, only to the address that it had when they chose it, and nothing of a chat
that is left out.
"""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.core.cache import cache
from django.utils import timezone
from redis import RedisError

from chat import calls, runtime
from chat.index.passages import PASSAGE
from chat.models import Conversation, MemorySettings, ModelCall
from chat.provider import ContextOverflow, ProviderError
from chat.search.choices import settings_of
from profiles.models import Profile
from profiles.services import embedding_profiles, why_blocked
from profiles.tenants.errors import Refusal

QUESTION_SECONDS = 1.0
"""How long a turn waits for its question's vector."""
PAUSE_SECONDS = 60
"""After that failed, how long turns go by words alone."""
MOVED = "The profile's address has changed since you chose it. Choose it again to send your chats there."
GONE = "You may no longer use this profile. Choose another."


@dataclass(frozen=True)
class Model:
    """The embedding model of one person."""

    principal_id: UUID
    profile: Profile

    @property
    def key(self) -> str:
        """Vectors are compared only with those made under the same key."""
        return hashlib.sha256(f"{self.profile.base_url} {self.profile.model}".encode()).hexdigest()[:32]

    async def embed(self, texts: Sequence[str], conversation_id: UUID | None) -> list[list[float]]:
        payer = calls.Payer(self.principal_id, ModelCall.Purpose.EMBEDDING, conversation_id)
        try:
            return await calls.embed(payer, self.profile, texts)
        except ContextOverflow:
            # Some models take only 128 tokens. The beginning of a passage is better than none of it.
            return await calls.embed(payer, self.profile, [text[:120] for text in texts])


def model_of(chosen: MemorySettings) -> tuple[Model | None, str]:
    """The model that may be used, or else why the chosen one may not."""
    if chosen.embedding_profile_id is None:
        return None, ""
    found = embedding_profiles(chosen.principal_id).filter(pk=chosen.embedding_profile_id)
    profile = found.select_related("tenant").first()
    if profile is None or profile.base_url != chosen.embedding_url:
        return None, MOVED if profile else GONE
    if reason := why_blocked(profile, profile.tenant):
        return None, f"{reason} Choose another."
    return Model(chosen.principal_id, profile), ""


def model_for_turn(conversation: Conversation) -> Model | None:
    """The owner's embedding model, if it is answering and this conversation's text may go to it."""
    if not conversation.recallable:
        return None
    chosen = settings_of(conversation.owner_id)
    if chosen.embedding_failures and chosen.embed_at > timezone.now():
        return None
    model, _ = model_of(chosen)
    return model if model and not _is_paused(model) else None


async def embed_question(model: Model, text: str, conversation_id: UUID) -> list[float] | None:
    """The question's vector, or None if the model is down or slow. The next turns then skip it."""
    try:
        async with asyncio.timeout(QUESTION_SECONDS):
            return (await model.embed([text[-PASSAGE:]], conversation_id))[0]
    except (TimeoutError, ProviderError, Refusal):
        with suppress(RedisError):
            await runtime.unlocked(cache.set, _pause_key(model), True, PAUSE_SECONDS)
        return None


def _is_paused(model: Model) -> bool:
    """Whether the model failed a moment ago. While Redis is away, each turn tries it."""
    try:
        return bool(cache.get(_pause_key(model)))
    except RedisError:
        return False


def _pause_key(model: Model) -> str:
    return f"embeddings-paused:{model.principal_id}:{model.key}"
