from typing import Any
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.api.serializers.conversations import ConversationSerializer
from chat.api.serializers.sessions import SessionReportSerializer, SessionSerializer, StoredSessionSerializer
from chat.api.shares import SHARE, NewShareSerializer, ShareSerializer
from chat.api.usage import SumsSerializer
from chat.conversations import sharing
from chat.conversations.readers import seen_by
from chat.models import Conversation, LogicalSession
from chat.sessions import remote_state, services
from chat.usage.report import total_of
from profiles.api.base import UUID_PATTERN, ChoiceField


class RemoteStateSerializer(serializers.Serializer[remote_state.Report]):
    server = serializers.UUIDField(source="server.id")
    server_name = serializers.CharField(source="server.name")
    state = serializers.DictField(allow_null=True, help_text="Null if it is away, or does not know the id.")
    message = serializers.CharField(allow_blank=True, help_text="Why there is no state.")


class RemoteStatesSerializer(serializers.Serializer[Any]):
    servers = RemoteStateSerializer(many=True)


class SessionFilter(serializers.Serializer[Any]):
    status = serializers.CharField(max_length=32, required=False)
    q = serializers.CharField(
        max_length=400, required=False, help_text="Words of the id, label or objective."
    )


class AttachedFilter(serializers.Serializer[Any]):
    status = ChoiceField(Conversation.Status.choices, required=False)


class SessionShareSerializer(ShareSerializer):
    conversations = serializers.BooleanField(
        required=False, help_text="By default it gives the same access to your conversations in the session."
    )


class NewSessionShareSerializer(NewShareSerializer, SessionShareSerializer):
    pass


class SessionUsageSerializer(SumsSerializer):
    currency = serializers.CharField()


SESSION_ID = OpenApiParameter("id", str, "path")


class SessionViewSet(ChatViewSet):
    serializer_class = StoredSessionSerializer
    queryset = LogicalSession.objects.none()
    lookup_value_regex = "[^/]+"

    def get_serializer_context(self) -> dict[str, Any]:
        return {"actor": getattr(self, "actor", None)}  # The schema's generator has no caller.

    def session(self) -> LogicalSession:
        return services.access_session(actor=self.actor, session_id=self.kwargs["id"])

    @extend_schema(parameters=[SessionFilter])
    def list(self, request: Request) -> Response:
        found = services.matching(services.known_sessions(self.actor), **self.parse_query(SessionFilter))
        return self.page_as_seen(found, self.get_serializer(), lambda session: session)

    @extend_schema(request=SessionSerializer)
    def create(self, request: Request) -> Response:
        session = services.create_session(actor=self.actor, values=self.parse(SessionSerializer))
        return Response(self.get_serializer(session).data, status=201)

    @extend_schema(parameters=[SESSION_ID])
    def retrieve(self, request: Request, id: str) -> Response:
        return Response(self.get_serializer(self.session()).data)

    @extend_schema(parameters=[SESSION_ID], request=SessionSerializer)
    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(SessionSerializer, partial=True)
        session = services.update_session(actor=self.actor, session_id=id, changes=changes)
        return Response(self.get_serializer(session).data)

    @extend_schema(parameters=[SESSION_ID])
    def destroy(self, request: Request, id: str) -> Response:
        """For its creator or an admin. Its conversations are detached, and kept."""
        services.delete_session(actor=self.actor, session_id=id)
        return Response(status=204)

    @extend_schema(parameters=[SESSION_ID, AttachedFilter], responses=ConversationSerializer(many=True))
    @action(detail=True)
    def conversations(self, request: Request, id: str) -> Response:
        """All of its conversations that the caller may see, live and archived."""
        found = services.visible_conversations(actor=self.actor, session=self.session())
        found = found.filter(**self.parse_query(AttachedFilter)).select_related("last_turn")
        viewer_id = self.actor.principal.id
        return self.page_as_seen(found, ConversationSerializer(), lambda row: seen_by(viewer_id, row)(row))

    @extend_schema(parameters=[SESSION_ID], responses=SessionUsageSerializer)
    @action(detail=True)
    def usage(self, request: Request, id: str) -> Response:
        """What it has cost so far: everyone's model calls in the conversations that the caller may see."""
        total = total_of(services.calls_of(actor=self.actor, session=self.session()))
        return Response(SessionUsageSerializer(total | {"currency": settings.XSESSION_CURRENCY}).data)

    @extend_schema(parameters=[SESSION_ID], responses=RemoteStatesSerializer)
    @action(detail=True)
    def remote(self, request: Request, id: str) -> Response:
        """What the tool servers of the caller's attached conversations report for this id."""
        found = remote_state.reports_on(actor=self.actor, session=self.session())
        return Response(RemoteStatesSerializer({"servers": found}).data)

    @extend_schema(parameters=[SESSION_ID], responses=SessionReportSerializer(many=True))
    @action(detail=True)
    def reports(self, request: Request, id: str) -> Response:
        return self.page(services.reports_of(self.session()), SessionReportSerializer, ordering="-created_at")

    @extend_schema(
        parameters=[SESSION_ID], request=SessionReportSerializer, responses={201: SessionReportSerializer}
    )
    @reports.mapping.post
    def report(self, request: Request, id: str) -> Response:
        """Records what was done, and may set the session's status and progress."""
        made = services.report(actor=self.actor, session_id=id, **self.parse(SessionReportSerializer))
        return Response(SessionReportSerializer(made).data, status=201)

    @extend_schema(parameters=[SESSION_ID], responses=SessionShareSerializer(many=True))
    @action(detail=True)
    def shares(self, request: Request, id: str) -> Response:
        """Whom it is shared with. For its creator."""
        found = sharing.shares_of(services.own_session(actor=self.actor, session_id=id))
        return self.page(found, SessionShareSerializer, ordering="-created_at")

    @extend_schema(
        parameters=[SESSION_ID], request=NewSessionShareSerializer, responses={201: SessionShareSerializer}
    )
    @shares.mapping.post
    def share(self, request: Request, id: str) -> Response:
        """Lets a member, a group or the tenant read it, or write too. Sharing again sets the access."""
        made = services.share_session(
            actor=self.actor, session_id=id, **self.parse(NewSessionShareSerializer)
        )
        return Response(SessionShareSerializer(made).data, status=201)

    @extend_schema(parameters=[SESSION_ID, SHARE], responses={204: None})
    @action(detail=True, methods=["delete"], url_path=f"shares/(?P<share>{UUID_PATTERN})")
    def unshare(self, request: Request, id: str, share: str) -> Response:
        """Those who lose the session have their conversations detached from it."""
        services.unshare_session(actor=self.actor, session_id=id, share_id=UUID(share))
        return Response(status=204)
