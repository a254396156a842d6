"""Calling a profile's model, and accounting for the call."""

import functools
from uuid import UUID

from aiohttp import ClientSession
from django.conf import settings
from django.db import transaction

from chat.core.messages import Message, Request, Usage
from chat.core.tokens import estimate_message, estimate_request
from chat.models import Conversation, ModelCall
from chat.provider import Adapter, ChatCompletions, Endpoint, Reply
from chat.usage.meter import record_usage
from profiles.guard import guarded_session
from profiles.models import Profile
from profiles.services import api_key_of, usable_profile
from profiles.tenants.errors import Refusal


@functools.cache
def session() -> ClientSession:
    return guarded_session(settings.XSESSION_ENDPOINT_POLICY)


async def close() -> None:
    await session().close()


def adapter() -> Adapter:
    """Only for coroutines on the runtime's loop, to which its connection pool belongs."""
    return ChatCompletions(
        session(),
        silence_seconds=settings.XSESSION_SILENCE_SECONDS,
        max_answer_bytes=settings.XSESSION_MAX_ANSWER_BYTES,
    )


def profile_for(conversation: Conversation, profile_id: UUID | None) -> Profile:
    """Checked at each use: the profile may have been deleted, or be shared no longer."""
    for profile in usable_profile(conversation.owner_id, profile_id) if profile_id else ():
        return profile
    raise Refusal("no_profile", "This conversation has no model that you can use. Choose one.", status=409)


def endpoint_of(profile: Profile) -> Endpoint:
    return Endpoint(
        base_url=profile.base_url,
        model=profile.model,
        api_key=api_key_of(profile),
        profile=str(profile.id),
        quirks=frozenset(profile.quirks),
        fields=profile.request_fields,
    )


def record_call(
    *,
    conversation: Conversation,
    profile: Profile,
    purpose: str,
    request: Request,
    reply: Reply,
    turn_id: UUID | None = None,
) -> ModelCall:
    """A call made for a conversation, on its owner's account."""
    return account(
        principal_id=conversation.owner_id,
        profile=profile,
        purpose=purpose,
        request=request,
        reply=reply,
        conversation_id=conversation.id,
        turn_id=turn_id,
    )


@transaction.atomic(savepoint=False)
def account(
    *,
    principal_id: UUID,
    profile: Profile,
    purpose: str,
    request: Request,
    reply: Reply,
    conversation_id: UUID | None = None,
    turn_id: UUID | None = None,
) -> ModelCall:
    """Stores the usage, estimated if none was reported, and what was learned about the endpoint."""
    usage = reply.usage or Usage(
        estimate_request(request),
        estimate_message(Message("assistant", reply.reasoning + reply.content, tool_calls=reply.tool_calls)),
    )
    call = record_usage(
        principal_id=principal_id,
        profile=profile,
        purpose=purpose,
        usage=usage,
        estimated=reply.usage is None,
        conversation_id=conversation_id,
        turn_id=turn_id,
    )
    # After the meter: a turn goes on to lock the profile, so this must be the order here too.
    if reply.quirks != set(profile.quirks):
        profile.quirks = sorted(reply.quirks)
        same_endpoint = Profile.objects.filter(pk=profile.pk, base_url=profile.base_url, model=profile.model)
        same_endpoint.update(quirks=profile.quirks)
    return call
