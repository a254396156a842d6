import json
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.models import LogicalSession
from chat.provider.text import clean_json
from chat.serializers import ConversationSerializer
from chat.sessions import reports, services
from chat.sessions.ids import SessionIdField

LONGEST_TEXT = 64_000


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}, {"type": "object"}]})
class ProgressField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, bool | list):
            raise serializers.ValidationError("Progress is text, a number or an object.")
        if clean_json(data, "") != data:
            raise serializers.ValidationError("Progress holds what is not text, or is nested too deep.")
        if len(json.dumps(data, ensure_ascii=False)) > LONGEST_TEXT:
            raise serializers.ValidationError(f"Progress is at most {LONGEST_TEXT:,} characters of JSON.")
        return data

    def to_representation(self, value: Any) -> Any:
        return value


class SessionSerializer(serializers.Serializer[LogicalSession]):
    id = SessionIdField(source="key", help_text="Your own or another system's. Made if absent.")
    label = serializers.CharField(max_length=200, allow_blank=True, required=False)  # type: ignore[assignment]
    objective = serializers.CharField(max_length=LONGEST_TEXT, allow_blank=True, required=False)
    status = serializers.CharField(
        max_length=32,
        required=False,
        help_text="A word such as active (the default) or completed.",
    )
    progress = ProgressField(required=False)
    creator = serializers.UUIDField(source="creator_id", read_only=True)
    deletable = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)

    def validate_status(self, status: str) -> str:
        return status.lower()[:32]

    def get_deletable(self, session: LogicalSession) -> bool:
        return services.may_delete(self.context["view"].actor, session)


class SessionReportSerializer(serializers.Serializer[reports.Report]):
    server = serializers.UUIDField(source="server.id")
    server_name = serializers.CharField(source="server.name")
    state = serializers.DictField(allow_null=True, help_text="Null if it is away, or does not know the id.")
    message = serializers.CharField(allow_blank=True, help_text="Why there is no state.")


class SessionReportsSerializer(serializers.Serializer[Any]):
    servers = SessionReportSerializer(many=True)


SESSION_ID = OpenApiParameter("id", str, "path")


class SessionViewSet(mixins.ListModelMixin, ChatViewSet):
    serializer_class = SessionSerializer
    queryset = LogicalSession.objects.none()
    lookup_value_regex = "[^/]+"

    def get_queryset(self) -> QuerySet[LogicalSession]:
        return services.known_sessions(self.actor)

    def session(self) -> LogicalSession:
        return services.access_session(actor=self.actor, session_id=self.kwargs["id"])

    def create(self, request: Request) -> Response:
        session = services.create_session(actor=self.actor, values=self.parse(SessionSerializer))
        return Response(self.get_serializer(session).data, status=201)

    @extend_schema(parameters=[SESSION_ID])
    def retrieve(self, request: Request, id: str) -> Response:
        return Response(self.get_serializer(self.session()).data)

    @extend_schema(parameters=[SESSION_ID])
    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(SessionSerializer, partial=True)
        session = services.update_session(actor=self.actor, session_id=id, changes=changes)
        return Response(self.get_serializer(session).data)

    @extend_schema(parameters=[SESSION_ID])
    def destroy(self, request: Request, id: str) -> Response:
        """For its creator or an admin. Its conversations are detached, and kept."""
        services.delete_session(actor=self.actor, session_id=id)
        return Response(status=204)

    @extend_schema(parameters=[SESSION_ID], responses=ConversationSerializer(many=True))
    @action(detail=True)
    def conversations(self, request: Request, id: str) -> Response:
        """The caller's own conversations that are attached to it."""
        attached = services.attached_conversations(actor=self.actor, session=self.session())
        return self.page(attached.select_related("last_turn"), ConversationSerializer, ordering="-created_at")

    @extend_schema(parameters=[SESSION_ID], responses=SessionReportsSerializer)
    @action(detail=True)
    def remote(self, request: Request, id: str) -> Response:
        """What the tool servers of the caller's attached conversations report for this id."""
        found = reports.reports_on(actor=self.actor, session=self.session())
        return Response(SessionReportsSerializer({"servers": found}).data)
