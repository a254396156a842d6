import json
from typing import Any

from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api.base import ActorViewSet, ChoiceField
from profiles.audit.export import FORMATS
from profiles.audit.models import Entry
from profiles.tenants import audit_trail
from profiles.tenants.scopes import Scope


class AuditEntrySerializer(serializers.Serializer[Entry]):
    id = serializers.UUIDField()
    seq = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    action = serializers.CharField()
    actor = serializers.CharField()
    actor_id = serializers.UUIDField(allow_null=True)
    address = serializers.CharField()
    tenant_id = serializers.UUIDField()
    object_type = serializers.CharField()
    object_id = serializers.CharField()
    reason = serializers.CharField()
    details = serializers.SerializerMethodField()
    hash = serializers.CharField()

    def get_details(self, entry: Entry) -> dict[str, Any]:
        try:
            return dict(json.loads(entry.details))
        except (ValueError, TypeError):
            # An altered row is the one that an auditor most needs to see.
            return {"unreadable": entry.details}


class AuditFilterSerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(
        required=False, min_value=0, max_value=2**63 - 1, help_text="Rows past this `seq`, oldest first."
    )
    action = serializers.CharField(
        required=False, help_text="One action, such as `hold.placed`, or a family, such as `hold`."
    )
    actor = serializers.CharField(required=False, help_text="An email address, or another actor's label.")
    actor_id = serializers.UUIDField(required=False)
    object_type = serializers.CharField(required=False)
    object_id = serializers.CharField(required=False, help_text="Also finds it in a row's details.")
    since = serializers.DateTimeField(required=False, help_text="From this time on. UTC, if it has no zone.")
    until = serializers.DateTimeField(required=False, help_text="Before this time.")


class AuditExportSerializer(AuditFilterSerializer):
    format = ChoiceField(list(FORMATS), default="ndjson")


CONDITIONS: dict[str, Any] = {
    "after": lambda seq: Q(seq__gt=seq),
    "action": lambda name: Q(action=name.lower()) | Q(action__startswith=name.lower().rstrip(".") + "."),
    "actor": lambda label: Q(actor=label) | Q(actor=label.lower()),
    "actor_id": lambda id: Q(actor_id=id),
    "object_type": lambda name: Q(object_type=name.lower()),
    "object_id": audit_trail.about,
    "since": lambda time: Q(created_at__gte=time),
    "until": lambda time: Q(created_at__lt=time),
}


class AuditViewSet(ActorViewSet):
    read_scope = write_scope = Scope.AUDIT_READ
    serializer_class = AuditEntrySerializer
    queryset = Entry.objects.none()

    @extend_schema(parameters=[AuditFilterSerializer])
    def list(self, request: Request) -> Response:
        """Newest first or, with `after`, oldest first. Rows commit in order, so following misses none."""
        filters = self.parse_query(AuditFilterSerializer)
        ordering = "seq" if "after" in filters else "-seq"
        return self.page(self._matching(filters), AuditEntrySerializer, ordering=ordering)

    @extend_schema(
        parameters=[AuditExportSerializer],
        responses={(200, each.content_type): OpenApiTypes.STR for each in FORMATS.values()},
    )
    @action(detail=False)
    def export(self, request: Request) -> StreamingHttpResponse:
        """Every matching row, oldest first. The export is itself recorded."""
        filters = self.parse_query(AuditExportSerializer)
        format = filters.pop("format")
        return audit_trail.export_entries(
            actor=self.actor, rows=self._matching(filters), format=format, filters=filters
        )

    def _matching(self, filters: dict[str, Any]) -> QuerySet[Entry]:
        return audit_trail.entries(self.actor).filter(
            *(CONDITIONS[name](value) for name, value in filters.items())
        )
