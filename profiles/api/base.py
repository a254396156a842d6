"""What every REST view shares: who is calling, their scope and rate, and strict reading of their input."""

import io
import json
from typing import IO, Any, ClassVar
from uuid import UUID

from django.db.models import QuerySet
from rest_framework import exceptions, permissions, serializers, viewsets
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api import read_only
from profiles.api.declared import declared_by, refuse_undeclared
from profiles.strict_input import refuse_unknown_fields
from profiles.tenants.actor import Actor
from profiles.tenants.errors import not_found
from profiles.tenants.rate import count_request

UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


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

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.action in self.action_map.values():
            refuse_undeclared(request, declared_by(self))

    @property
    def object_id(self) -> UUID:
        try:
            return UUID(self.kwargs["id"].strip())
        except ValueError:
            raise not_found("object") from None

    def parse(self, form: type[serializers.BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        """The body's values. It refuses an unknown field, and a read-only one that it would pass over."""
        body = self.request.data
        serializer: Any = form(data=body, partial=partial)
        writable = {name for name, field in serializer.fields.items() if not field.read_only}
        unwritable = (declared_by(self).shown | set(serializer.fields)) - writable
        refuse_unknown_fields(serializer, body, besides=unwritable)
        if isinstance(body, dict) and (sent := {name: body[name] for name in body if name in unwritable}):
            if self.request.method == "POST":
                read_only.refuse_unless_copied(sent)
            else:
                read_only.refuse_changes(sent, self._as_it_is_read())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def _as_it_is_read(self) -> dict[str, Any]:
        if not hasattr(self, "retrieve"):
            return dict(self.kwargs)
        return dict(json.loads(JSONRenderer().render(self.retrieve(self.request, **self.kwargs).data)))

    def raw_body(self) -> IO[bytes]:
        """The body as a file that can be read again. Under `xsession serve` it is not a copy."""
        return getattr(self.request, "body_file", None) or io.BytesIO(self.request.read())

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
