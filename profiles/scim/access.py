"""Who may use SCIM, and how the audit log names them."""

from typing import Any

from django.db.models import Model
from django.http import HttpRequest

from profiles.audit import log
from profiles.tenants.actor import Actor, actor_of
from profiles.tenants.errors import Refusal
from profiles.tenants.middleware import bearer_token
from profiles.tenants.rate import count_request
from profiles.tenants.scopes import Scope
from profiles.tenants.suspension import Suspended, is_from_suspended


def admit(request: HttpRequest) -> Actor:
    actor = actor_of(request)
    if actor is None:
        if is_from_suspended(request):
            raise Suspended
        sent = bearer_token(request) is not None
        message = "This token is unknown, expired or revoked." if sent else "Send an admin's bearer token."
        raise Refusal("not_authenticated", message, status=401, headers={"WWW-Authenticate": "Bearer"})
    # Apart, so that a first sync does not use up the requests of the admin's own pages.
    count_request(actor, counter="scim")
    if Scope.TENANT_WRITE not in actor.scopes:
        actor.require(Scope.SCIM)
    return actor


def who_of(actor: Actor) -> log.Who:
    return log.Who(actor.principal.id, f"{actor.principal} by SCIM", actor.address)


def audit(actor: Actor, action: str, target: Model, **details: Any) -> None:
    details["via_token"] = actor.token_id
    log.record(tenant_id=actor.tenant_id, who=who_of(actor), action=action, target=target, **details)
