from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from profiles.tenants.actor import Actor
from profiles.tenants.client_address import client_address
from profiles.tenants.errors import Refusal
from profiles.tenants.models import User
from profiles.tenants.resources import SCIM, TOKEN_ONLY, resource_at
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import tenant_scope
from profiles.tenants.signin import actor_for_session
from profiles.tenants.suspension import Suspended
from profiles.tenants.tokens import actor_for_token

Handler = Callable[[HttpRequest], HttpResponse]

LINKED_PAGES = ("/", "/inbox/", "/settings/members/")


def bearer_token(request: HttpRequest) -> str | None:
    """Returns the request's bearer token. Other schemes are left alone: a proxy in front may use Basic."""
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() == "bearer":
        return secret.strip()
    # Anthropic's clients send theirs in a header of its own.
    key = request.headers.get("X-Api-Key", "").strip()
    return key if key and resource_at(request.path_info) == "/v1" else None


def identify(request: HttpRequest, *, tenant: str) -> Actor | None:
    """The one way from a personal token, an OAuth token or a cookie to an actor. May raise `Refusal`."""
    secret, resource = bearer_token(request), resource_at(request.path_info)
    if secret is not None and resource:
        actor = actor_for_token(secret, address=client_address(request))
        # The routes that take only tokens all ask for a scope. Some of the API's ask for none.
        if actor and actor.token and actor.token.scopes == [Scope.SCIM] and resource not in TOKEN_ONLY:
            raise Refusal("insufficient_scope", f"This token works only at {SCIM}/.", status=403)
        meant_for = set(actor.token.resources) if actor and actor.token else set()
        return actor if not meant_for or meant_for & {"", resource} else None
    if resource in TOKEN_ONLY:
        return None
    if isinstance(request.user, User):
        return actor_for_session(
            user=request.user, session=request.session, address=client_address(request), tenant=tenant
        )
    return None


def enter_tenant(get_response: Handler) -> Handler:
    """Sets `request.actor`, and runs the view in that tenant's scope."""

    def middleware(request: HttpRequest) -> HttpResponse:
        tenant = request.headers.get("X-XSession-Tenant", "")
        if not tenant and (request.path_info in LINKED_PAGES or request.path_info.startswith("/api/")):
            # A link from a download, a mail or the admin, like a socket, cannot carry a header.
            tenant = request.GET.get("tenant", "")
        try:
            actor = identify(request, tenant=tenant)
        except Suspended:
            # It goes on with no actor: a person may still sign out, or join another tenant.
            actor, request.tenant_suspended = None, True  # type: ignore[attr-defined]
        except Refusal as refusal:
            return JsonResponse(refusal.body(), status=refusal.status)
        request.actor = actor  # type: ignore[attr-defined]
        if actor is None:
            return get_response(request)
        with tenant_scope(actor.tenant_id):
            return get_response(request)

    return middleware
