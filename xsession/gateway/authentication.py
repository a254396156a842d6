"""Who may come in at `/v1` and `/mcp`: a bearer token, with the same scopes and rate as on REST."""

from django.http import HttpRequest

from profiles.tenants.actor import Actor, actor_of
from profiles.tenants.errors import Refusal
from profiles.tenants.middleware import bearer_token
from profiles.tenants.rate import count_request
from profiles.tenants.resources import AGENT_SCOPES, challenge
from profiles.tenants.suspension import Suspended, is_from_suspended


def admit(request: HttpRequest, *, method: str, scope: str) -> Actor:
    actor = actor_of(request)
    if actor is None:
        if is_from_suspended(request):
            raise Suspended
        sent = bearer_token(request) is not None
        asked = challenge(request.path_info, error="invalid_token" * sent, scope=" ".join(AGENT_SCOPES))
        message = "This token is unknown, expired or revoked." if sent else "Send a token as the API key."
        raise Refusal("not_authenticated", message, status=401, headers={"WWW-Authenticate": asked})
    count_request(actor)
    if request.method != method:
        raise Refusal("method_not_allowed", f"Use {method}.", status=405, headers={"Allow": method})
    require(request, actor, scope)
    return actor


def require(request: HttpRequest, actor: Actor, scope: str) -> None:
    try:
        actor.require(scope)
    except Refusal as refusal:
        if refusal.code == "insufficient_scope":
            # A client asks for exactly what is named here, so what it has must be named too.
            wanted = " ".join(sorted({scope, *actor.scopes.intersection(AGENT_SCOPES)}))
            refusal.headers["WWW-Authenticate"] = challenge(
                request.path_info, error=refusal.code, scope=wanted
            )
        raise
