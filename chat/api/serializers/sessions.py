from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from chat.api.serializers.fields import SessionIdField
from chat.models import LogicalSession, SessionReport
from chat.sessions import services
from chat.sessions.values import LONGEST


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}, {"type": "object"}]})
class ProgressField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        return data

    def to_representation(self, value: Any) -> Any:
        return value


class SessionSerializer(serializers.Serializer[LogicalSession]):
    id = SessionIdField(source="key", help_text="Your own or another system's. Made if absent.")
    label = serializers.CharField(max_length=200, allow_blank=True, required=False)  # type: ignore[assignment]
    objective = serializers.CharField(max_length=LONGEST["objective"], allow_blank=True, required=False)
    status = serializers.CharField(
        max_length=32,
        required=False,
        help_text="A word such as active (the default) or completed.",
    )
    progress = ProgressField(required=False)
    creator = serializers.UUIDField(source="creator_id", read_only=True)
    writable = serializers.SerializerMethodField(help_text="The caller may change it and report on it.")
    deletable = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)

    def get_writable(self, session: LogicalSession) -> bool:
        return services.may_write(self.context["actor"], session)

    def get_deletable(self, session: LogicalSession) -> bool:
        return services.may_delete(self.context["actor"], session)


@extend_schema_serializer(component_name="Session")
class StoredSessionSerializer(SessionSerializer):
    id = serializers.CharField(source="key", read_only=True)  # type: ignore[assignment]


class SessionReportSerializer(serializers.Serializer[SessionReport]):
    id = serializers.UUIDField(read_only=True)
    summary = serializers.CharField(max_length=LONGEST["summary"])
    status = serializers.CharField(max_length=32, required=False, help_text="The session's, from then on.")
    progress = ProgressField(required=False, write_only=True)
    author = serializers.CharField(read_only=True)
    client = serializers.CharField(read_only=True, help_text="The token or app that it came through.")
    created_at = serializers.DateTimeField(read_only=True)
