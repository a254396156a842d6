"""Who is behind a socket, by the same rules as behind a request."""

import io
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.utils.functional import SimpleLazyObject

from chat.conversations.access import readable_conversation
from chat.models import Conversation
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.middleware import bearer_token, identify
from profiles.tenants.scoping import tenant_scope
from profiles.tenants.session_store import SessionStore


def as_request(scope: dict[str, Any]) -> ASGIRequest:
    return ASGIRequest({**scope, "method": "GET"}, io.BytesIO())


def identify_actor(scope: dict[str, Any]) -> Actor:
    """Reads the credentials afresh, so it also tells whether an open socket may stay."""
    request = as_request(scope)
    if bearer_token(request) is None and not _from_our_page(request):
        raise Refusal("not_authenticated", "Send a bearer token.", status=401)
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    request.user = SimpleLazyObject(lambda: auth.get_user(request))  # type: ignore[assignment]
    actor = identify(request, tenant=request.GET.get("tenant", ""))
    if actor is None:
        raise Refusal("not_authenticated", "This token or sign-in is no longer valid.", status=401)
    return actor


def admit(scope: dict[str, Any], conversation_id: UUID) -> tuple[Actor, Conversation]:
    actor = identify_actor(scope)
    with tenant_scope(actor.tenant_id):
        return actor, readable_conversation(actor=actor, conversation_id=conversation_id)


def _from_our_page(request: ASGIRequest) -> bool:
    """Whether our own page opened the socket. A browser sends its cookie whichever site did."""
    origin = request.headers.get("Origin", "").lower()
    try:
        return origin in {settings.XSESSION_PUBLIC_URL, f"{request.scheme}://{request.get_host().lower()}"}
    except DisallowedHost:
        return False
