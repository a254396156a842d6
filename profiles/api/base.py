"""What every REST view shares: who is calling, their scope and their rate."""

from typing import Any, ClassVar
from uuid import UUID

from django.db.models import QuerySet
from rest_framework import exceptions, permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.tenants.actor import Actor
from profiles.tenants.errors import not_found
from profiles.tenants.rate import count_request


class ActorViewSet(viewsets.GenericViewSet[Any]):
    """A safe method needs `read_scope` and any other `write_scope`; None asks for no scope."""

    read_scope: ClassVar[str | None]
    write_scope: ClassVar[str | None]
    lookup_url_kwarg = "id"
    ordering = "-created_at"
    actor: Actor

    def check_permissions(self, request: Request) -> None:
        if not isinstance(request.auth, Actor):
            raise exceptions.NotAuthenticated("Send a bearer token in the Authorization header, or sign in.")
        self.actor = request.auth
        count_request(self.actor)
        scope = self.read_scope if request.method in permissions.SAFE_METHODS else self.write_scope
        if scope:
            self.actor.require(scope)

    @property
    def object_id(self) -> UUID:
        try:
            return UUID(self.kwargs["id"].strip())
        except ValueError:
            raise not_found("object") from None

    def parse(self, form: type[serializers.BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        serializer = form(data=self.request.data, partial=partial)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def parse_query(self, form: type[serializers.BaseSerializer[Any]]) -> dict[str, Any]:
        """A blank parameter counts as left out."""
        given = self.request.query_params.dict()
        serializer = form(data={name: text.strip() for name, text in given.items() if text.strip()})
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # `Accept: text/csv` is right for an export, though no renderer makes it.
        return super().perform_content_negotiation(request, force=force or self.action == "export")

    def page(
        self, rows: QuerySet[Any], shape: type[serializers.BaseSerializer[Any]], *, ordering: str
    ) -> Response:
        self.ordering = ordering
        return self.get_paginated_response(shape(self.paginate_queryset(rows), many=True).data)


class ChoiceField(serializers.ChoiceField):
    """Takes a choice in any letter case, and with spaces around it."""

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data.strip().lower() if isinstance(data, str) else data)
