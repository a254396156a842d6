"""One model call, whoever makes it: the policy, the quota, the adapter and the usage row."""

import asyncio
import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from aiohttp import ClientSession
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from chat import runtime
from chat.conversations import readers
from chat.core.messages import Message, Request, Sampling, TextField, Usage
from chat.core.tokens import estimate_message, estimate_request, estimate_text
from chat.models import Conversation, ModelCall, Turn
from chat.provider import Adapter, Endpoint, ProviderError, Reply, adapter_for
from chat.provider.adapter import OnText
from chat.usage import meter
from chat.usage.allowance import require_allowance
from chat.usage.low_quota import warn_if_low
from profiles import tenant_policy
from profiles.guard import guarded_session
from profiles.models import Profile
from profiles.services import (
    api_key_of,
    embedding_profiles,
    first_allowed,
    require_allowed,
    usable_profile,
    usable_profiles,
)
from profiles.tenants import prepared
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Principal
from profiles.tenants.scopes import ROLE_SCOPES, Scope
from profiles.tenants.suspension import Suspended

_settling: set[asyncio.Task[ModelCall]] = set()


@dataclass(frozen=True)
class Payer:
    """Whose call it is, and what it is for."""

    principal_id: UUID
    purpose: ModelCall.Purpose
    conversation_id: UUID | None = None
    turn_id: UUID | None = None
    session_id: UUID | None = None
    is_writer: bool = False
    """The conversation is someone else's."""

    @classmethod
    def of(
        cls, conversation: Conversation, purpose: ModelCall.Purpose, turn_id: UUID | None = None
    ) -> "Payer":
        """Whoever started the work at hand on this conversation."""
        session_id, is_writer = conversation.logical_session_id, not conversation.acts_for_owner
        return cls(conversation.acting_id, purpose, conversation.id, turn_id, session_id, is_writer)


@dataclass(frozen=True)
class Outcome:
    reply: Reply | None
    """None if the call failed or was stopped."""
    error: ProviderError | None
    usage: ModelCall


async def call_model(
    payer: Payer,
    profile: Profile,
    request: Request,
    *,
    on_text: OnText | None = None,
    stop: asyncio.Event | None = None,
    learn: bool = True,
) -> Outcome:
    """Calls the model, and meters the call however it ends. Raises `Refusal` if it may not be made.

    Setting `stop` ends it early. With `learn`, what the endpoint turned out to need is kept on the profile.
    """
    if payer.is_writer and payer.conversation_id:
        request = await runtime.unlocked(
            readers.request_of_writer, request, payer.conversation_id, payer.principal_id
        )
    endpoint, call = await runtime.in_database(
        _open, payer, profile, lambda: estimate_request(request), request.fields
    )
    heard: list[str] = []
    reply = error = None

    def hear(field: TextField, text: str) -> None:
        heard.append(text)
        if on_text:
            on_text(field, text)

    try:
        work = adapter(endpoint).complete(endpoint, request, purpose=payer.purpose.value, on_text=hear)
        reply = await (runtime.unless(stop, work) if stop else work)
    except ProviderError as failure:
        error = failure
    finally:
        settling = _settle_anyway(call, profile, reply, error, heard, learn)
    return Outcome(reply, error, await asyncio.shield(settling))


async def embed(payer: Payer, profile: Profile, texts: Sequence[str]) -> list[list[float]]:
    """A vector for each text, under the same checks and meter. Raises `Refusal` or `ProviderError`."""
    return (await embed_metered(payer, profile, texts))[0]


async def embed_metered(
    payer: Payer, profile: Profile, texts: Sequence[str], dimensions: int | None = None
) -> tuple[list[list[float]], ModelCall]:
    """Returns the vectors with their usage row."""
    endpoint, call = await runtime.in_database(
        _open, payer, profile, lambda: sum(map(estimate_text, texts)), {}
    )
    usage = error = None
    try:
        embeddings = await adapter(endpoint).embed(endpoint, texts, dimensions=dimensions)
        usage = embeddings.usage
    except ProviderError as failure:
        error = failure
        raise
    finally:
        settling = _settle_anyway(call, profile, usage and Reply(usage=usage), error, [], False)
    return embeddings.vectors, await asyncio.shield(settling)


def require_may_call(principal_id: UUID) -> None:
    """Refuses someone who has been removed or given a role that cannot chat, and a suspended tenant."""
    found = _active_role(principal_id)
    if not any(Scope.CONVERSATIONS_WRITE in ROLE_SCOPES[role] for role, _ in found):
        raise Refusal("forbidden", "This member may no longer use models and tools here.", status=403)
    if any(suspended_at for _, suspended_at in found):
        raise Suspended


def require_may_chat(principal_id: UUID) -> None:
    """The same without the suspension, which must make work wait and not call it off."""
    with suppress(Suspended):
        require_may_call(principal_id)


def settle_lost_calls(conversation_id: UUID, turn_id: UUID, text: str) -> list[ModelCall]:
    """Settles the call of a turn whose worker died, by the text that was saved. Returns all of its calls."""
    made = ModelCall.objects.filter(conversation_id=conversation_id, turn_id=turn_id)
    for call in made.filter(settled=False):
        profile = Profile.objects.filter(pk=call.profile_id).first()
        meter.settle_call(call.id, profile, Usage(call.prompt_tokens, estimate_text(text)), estimated=True)
    return list(made.all())


@functools.cache
def session() -> ClientSession:
    return guarded_session(settings.XSESSION_ENDPOINT_POLICY)


async def close() -> None:
    await asyncio.gather(*_settling, return_exceptions=True)
    await session().close()


def adapter(endpoint: Endpoint) -> Adapter:
    """The endpoint's adapter. Use it only on the runtime's loop, to which its connection pool belongs."""
    return adapter_for(
        endpoint,
        session(),
        silence_seconds=settings.XSESSION_SILENCE_SECONDS,
        max_answer_bytes=settings.XSESSION_MAX_ANSWER_BYTES,
    )


def profile_for(principal_id: UUID, profile_id: UUID | None) -> Profile:
    """The profile, if the principal may still use it: it may have been deleted, or be shared no longer."""
    for profile in usable_profile(principal_id, profile_id) if profile_id else ():
        return profile
    raise no_profile()


def no_profile() -> Refusal:
    return Refusal("no_profile", "This conversation has no model that you can use. Choose one.", status=409)


def profile_of(conversation: Conversation) -> Profile | None:
    """The conversation's profile, if whoever acts may use it.

    A writer who may not gets the one of their turn just before, or else the team's, or else their own.
    """
    acting_id, profile_id = conversation.acting_id, conversation.profile_id
    profile = next(iter(usable_profile(acting_id, profile_id)), None) if profile_id else None
    if profile or conversation.acts_for_owner:
        return profile
    last = Turn.objects.filter(pk__in=[conversation.last_turn_id], principal_id=acting_id)
    usable = usable_profiles(acting_id).order_by("-is_default", "-shared", "-for_groups", "-created_at")
    return first_allowed(usable.filter(pk__in=last.values("profile_id"))) or first_allowed(usable)


def endpoint_of(profile: Profile, *, with_key: bool = True) -> Endpoint:
    return Endpoint(
        base_url=profile.base_url,
        model=profile.model,
        api_key=api_key_of(profile) if with_key else "",
        profile=str(profile.id),
        quirks=frozenset(profile.quirks),
        fields=profile.extra_fields,
        sampling=Sampling(profile.temperature, reasoning_effort=profile.reasoning_effort),
        protocol=profile.protocol,
        web_search=profile.web_search,
    )


@prepared.select
def _active_role(principal_id: UUID) -> QuerySet[Principal, tuple[str, datetime | None]]:
    return Principal.objects.filter(pk=principal_id, is_active=True).values_list(
        "role", "tenant__suspended_at"
    )


def _open(
    payer: Payer, profile: Profile, estimate: Callable[[], int], fields: Mapping[str, Any]
) -> tuple[Endpoint, ModelCall]:
    require_may_call(payer.principal_id)
    stored = _as_stored(payer, profile)
    # A turn keeps the address and the fields that it started with, so those are the ones to check.
    stored.base_url, stored.extra_fields = profile.base_url, profile.extra_fields
    require_allowed(payer.principal_id, stored, stored.tenant, for_readers=bool(payer.turn_id))
    if reason := tenant_policy.why_hosted_server_is_blocked(stored.tenant, fields, personal=True):
        raise tenant_policy.blocked(reason)
    allowance = require_allowance(payer.principal_id)
    endpoint = endpoint_of(profile)
    call = meter.open_call(
        principal_id=payer.principal_id,
        profile=profile,
        purpose=payer.purpose,
        prompt_tokens=estimate(),
        conversation_id=payer.conversation_id,
        turn_id=payer.turn_id,
        session_id=payer.session_id,
    )
    call.has_quota = bool(allowance.limits)
    return endpoint, call


def _as_stored(payer: Payer, profile: Profile) -> Profile:
    """Reads the profile and its tenant afresh, and refuses one that the payer may no longer use."""
    if payer.purpose != ModelCall.Purpose.EMBEDDING:
        return profile_for(payer.principal_id, profile.id)
    for stored in embedding_profiles(payer.principal_id).filter(pk=profile.id).select_related("tenant"):
        return stored
    raise Refusal("no_profile", "The embedding model was deleted, or is shared no longer.", status=409)


def _settle_anyway(*settled: Any) -> asyncio.Task[ModelCall]:
    """Settles in a task of its own: a call that is cancelled has still been paid for."""
    task = asyncio.create_task(runtime.in_database(_settle, *settled))
    _settling.add(task)
    task.add_done_callback(_settling.discard)
    return task


def _settle(
    call: ModelCall,
    profile: Profile,
    reply: Reply | None,
    error: ProviderError | None,
    heard: list[str],
    learn: bool,
) -> ModelCall:
    reply = reply or (error.partial if error else None)
    if reply and reply.usage:
        usage, estimated = reply.usage, False
        # A stream that broke off has only the counts of its first event, which leave out the text.
        if reply.finish_reason == "error":
            arrived = estimate_text(reply.reasoning + reply.content)
            if arrived >= usage.completion_tokens:
                usage, estimated = replace(usage, completion_tokens=arrived), True
    elif error and not (reply or heard) and error.code != "provider_timeout":
        # The endpoint turned the request away, or was never reached.
        usage, estimated = Usage(0, 0), False
    else:
        said = Message("assistant", "".join(heard), tool_calls=reply.tool_calls if reply else ())
        usage, estimated = Usage(call.prompt_tokens, estimate_message(said) if heard or reply else 0), True
    with transaction.atomic():
        if learn and reply and reply.quirks != set(profile.quirks):
            profile.quirks = sorted(reply.quirks)
            same_endpoint = Profile.objects.filter(
                pk=profile.pk, base_url=profile.base_url, model=profile.model, protocol=profile.protocol
            )
            same_endpoint.update(quirks=profile.quirks)
        settled = meter.settle_call(call.id, profile, usage, estimated=estimated)
        if call.has_quota:
            warn_if_low(call.principal_id)
    return settled
