"""Who is acting, as every service receives it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import models, transaction
from django.dispatch import Signal
from django.http import HttpRequest

from profiles.audit import log
from profiles.audit.models import Entry
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.models import Principal, Token
from profiles.tenants.scopes import ROLE_SCOPES

access_changed = Signal()
"""Sent after a commit that may have taken access from `principal_id`, so that open sockets are checked."""


@dataclass(frozen=True)
class Actor:
    principal: Principal
    address: str = ""
    token: Token | None = None

    @property
    def tenant_id(self) -> UUID:
        return self.principal.tenant_id

    @property
    def scopes(self) -> frozenset[str]:
        allowed = ROLE_SCOPES[self.principal.role]
        return allowed.intersection(self.token.scopes) if self.token else allowed

    @property
    def token_id(self) -> UUID | None:
        return self.token.id if self.token else None

    @property
    def who(self) -> log.Who:
        return log.Who(self.principal.id, str(self.principal), self.address)

    def require(self, scope: str) -> None:
        if scope not in ROLE_SCOPES[self.principal.role]:
            raise forbidden(f"The {self.principal.role} role does not allow this.")
        if scope not in self.scopes:
            raise Refusal("insufficient_scope", f"This token lacks the scope {scope}.", status=403)

    def audit(self, action: str, target: models.Model, *, reason: Any = "", **details: object) -> Entry:
        if self.token:
            details["via_token"] = self.token.id
        return log.record(
            tenant_id=self.tenant_id, who=self.who, action=action, target=target, reason=reason, **details
        )


def actor_of(request: HttpRequest) -> Actor | None:
    """The actor that the middleware found: None for a visitor, and for a person with no membership."""
    actor: Actor | None = getattr(request, "actor", None)
    return actor


def announce_access_change(principal_id: UUID) -> None:
    transaction.on_commit(lambda: access_changed.send(Actor, principal_id=principal_id))
