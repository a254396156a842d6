from drf_spectacular.utils import OpenApiParameter
from rest_framework.fields import BooleanField

from profiles.tenants.api.base import ActorViewSet
from profiles.tenants.errors import invalid
from profiles.tenants.scopes import Scope

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", location="header", description="A key used before returns the turn that it started."
)


class ChatViewSet(ActorViewSet):
    read_scope = Scope.CONVERSATIONS_READ
    write_scope = Scope.CONVERSATIONS_WRITE

    def flag(self, name: str, default: bool) -> bool:
        value = self.request.query_params.get(name, "").strip().lower()
        if value and value not in BooleanField.TRUE_VALUES | BooleanField.FALSE_VALUES:
            raise invalid(name, "Give true or false.")
        return value in BooleanField.TRUE_VALUES if value else default
