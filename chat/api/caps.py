from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.usage.caps import Cap, caps_in_force
from profiles.api.base import ActorViewSet
from profiles.money import from_nanos, plain
from profiles.tenants.scopes import Scope


class CapSerializer(serializers.Serializer[Cap]):
    measure = serializers.CharField(
        help_text="`storage` in bytes, `members`, or a month's `tokens` or `cost`."
    )
    limit = serializers.SerializerMethodField()
    used = serializers.SerializerMethodField()
    percent = serializers.IntegerField()

    def get_limit(self, cap: Cap) -> str:
        return self._number(cap, cap.limit)

    def get_used(self, cap: Cap) -> str:
        return self._number(cap, cap.used)

    def _number(self, cap: Cap, value: int) -> str:
        return plain(from_nanos(value)) if cap.measure == "cost" else str(value)


class CapsSerializer(serializers.Serializer[Any]):
    currency = serializers.CharField()
    caps = CapSerializer(many=True)


class CapsViewSet(ActorViewSet):
    read_scope = write_scope = Scope.AUDIT_READ

    @extend_schema(responses=CapsSerializer)
    def retrieve(self, request: Request) -> Response:
        """The caps that the server's operator has set on the tenant. No route changes them."""
        found = {"currency": settings.XSESSION_CURRENCY, "caps": caps_in_force()}
        return Response(CapsSerializer(found).data)
