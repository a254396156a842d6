from collections.abc import Callable
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.fields import BooleanField
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from profiles.api.base import ActorViewSet
from profiles.tenants.errors import invalid
from profiles.tenants.scopes import Scope

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="A key used before returns the turn that it started, or 422 with another request.",
)
UPLOAD = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}


class AnyAccept(DefaultContentNegotiation):
    """For a download, which a client may ask for by its own type. Errors are JSON all the same."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class ChatViewSet(ActorViewSet):
    read_scope = Scope.CONVERSATIONS_READ
    write_scope = Scope.CONVERSATIONS_WRITE

    def uploaded_file(self) -> UploadedFile:
        if "file" not in self.request.FILES:
            raise invalid("file", "Send the file as multipart/form-data, in a part named file.")
        file: UploadedFile = self.request.FILES["file"]
        return file

    def page_as_seen(
        self, rows: QuerySet[Any], shape: BaseSerializer[Any], seen: Callable[[Any], Any]
    ) -> Response:
        """A page of rows, each as `seen` gives it to this caller."""
        return self.get_paginated_response(
            [shape.to_representation(seen(row)) for row in self.paginate_queryset(rows) or ()]
        )

    def flag(self, name: str, default: bool) -> bool:
        value = self.request.query_params.get(name, "").strip().lower()
        if value and value not in BooleanField.TRUE_VALUES | BooleanField.FALSE_VALUES:
            raise invalid(name, "Give true or false.")
        return value in BooleanField.TRUE_VALUES if value else default
