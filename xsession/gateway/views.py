"""`/v1/models` and `/v1/chat/completions`."""

import functools
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from chat.context.client_request import ClientRequest
from chat.sessions.values import checked_id
from chat.turns.gateway.exchange import Exchange
from chat.usage.allowance import require_allowance
from profiles.models import Profile
from profiles.services import usable_profiles
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scopes import Scope
from xsession.gateway import authentication, chat_request, errors
from xsession.gateway.async_response import AsyncResponse
from xsession.gateway.chat_response import Answer, Source
from xsession.gateway.passthrough import PassThrough
from xsession.gateway.stored_turn import follow
from xsession.server import draining

View = Callable[..., HttpResponse]


def _openai(view: View) -> View:
    @csrf_exempt
    @functools.wraps(view)
    def refusing(request: HttpRequest, **arguments: str) -> HttpResponse:
        try:
            return view(request, **arguments)
        except Refusal as refusal:
            return errors.response_of(refusal)

    return refusing


@_openai
def models(request: HttpRequest) -> HttpResponse:
    actor = authentication.admit(request, method="GET", scope=Scope.PROFILES_READ)
    by_name = {profile.name: profile for profile in reversed(_profiles(actor))}
    return JsonResponse({"object": "list", "data": [_model(by_name[name]) for name in sorted(by_name)]})


@_openai
def model(request: HttpRequest, name: str) -> HttpResponse:
    actor = authentication.admit(request, method="GET", scope=Scope.PROFILES_READ)
    return JsonResponse(_model(_profile_named(actor, name)))


@_openai
def completions(request: HttpRequest) -> HttpResponse:
    actor = authentication.admit(request, method="POST", scope=Scope.CONVERSATIONS_WRITE)
    if draining.begun.is_set():
        raise draining.refusal()
    asked = chat_request.parse(request.body)
    profile = _profile_named(actor, asked.model)
    warning = require_allowance(actor.principal.id).message
    source: Source
    if session_id := request.headers.get("X-Session-Id", "").strip():
        authentication.require(request, actor, Scope.CONVERSATIONS_READ)
        retry = (
            request.headers.get("X-Stainless-Retry-Count", "0") != "0" or "Idempotency-Key" in request.headers
        )
        client = ClientRequest(asked.digest, asked.tools, asked.fields, asked.max_tokens)
        session_id = checked_id(session_id, field="X-Session-Id")
        exchange = Exchange(actor, profile, asked.messages, client, session_id=session_id, is_retry=retry)
        source = functools.partial(follow, exchange)
    else:
        source = PassThrough(actor, profile, asked)
    response = AsyncResponse(Answer(asked, source).response)
    if warning:
        response["X-Quota-Warning"] = warning
    return response


def _profiles(actor: Actor) -> list[Profile]:
    """Of two with one name, the caller's own comes first, and then the older."""
    found = usable_profiles(actor.principal.id).order_by("created_at")
    return sorted(found, key=lambda profile: profile.owner_id != actor.principal.id)


def _profile_named(actor: Actor, name: str) -> Profile:
    profiles, folded = _profiles(actor), name.strip().casefold()
    for profile in [
        *(p for p in profiles if p.name == name),
        *(p for p in profiles if folded in (p.name.casefold(), str(p.id))),
    ]:
        return profile
    message = f"No profile is named {name[:200]!r}. /v1/models lists the names."
    raise Refusal("model_not_found", message, status=404, extra={"fields": {"model": [message]}})


def _model(profile: Profile) -> dict[str, Any]:
    return {
        "id": profile.name,
        "object": "model",
        "created": int(profile.created_at.timestamp()),
        "owned_by": "xsession",
        "context_window": profile.context_window,
    }
