from functools import cached_property
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions import tool_choices
from chat.api.serializers.tool_servers import (
    AuthorizationSerializer,
    CallbackSerializer,
    ToolListingSerializer,
    ToolServerSerializer,
)
from chat.api.sessions import RemoteStateSerializer
from chat.models import ToolLink, ToolServer
from chat.sessions.remote_state import report_of
from chat.tools import grants, servers
from profiles.api.base import ActorViewSet
from profiles.tenants.scopes import Scope


class ToolServerViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ActorViewSet):
    read_scope = Scope.PROFILES_READ
    write_scope = Scope.PROFILES_WRITE
    serializer_class = ToolServerSerializer
    queryset = ToolServer.objects.none()

    def get_queryset(self) -> QuerySet[ToolServer]:
        return servers.usable_servers(self.actor.principal.id).prefetch_related("groups")

    @cached_property
    def connected(self) -> set[UUID]:
        granted = ToolLink.objects.filter(principal=self.actor.principal).exclude(sealed_grant="")
        return set(granted.values_list("server_id", flat=True))

    def create(self, request: Request) -> Response:
        """Saving a server does not call it."""
        server = servers.create_server(actor=self.actor, values=self.parse(ToolServerSerializer))
        return Response(self.get_serializer(server).data, status=201)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(ToolServerSerializer, partial=True)
        server = servers.update_server(actor=self.actor, server_id=self.object_id, changes=changes)
        return Response(self.get_serializer(server).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Conversations that chose it go on without it."""
        servers.delete_server(actor=self.actor, server_id=self.object_id)
        return Response(status=204)

    @extend_schema(responses=ToolListingSerializer)
    @action(detail=True)
    def tools(self, request: Request, id: str) -> Response:
        """Asks the server for its tools. One that is down or wants authorization has a `problem`."""
        return Response(
            ToolListingSerializer(tool_choices.server_tools(actor=self.actor, server_id=self.object_id)).data
        )

    @extend_schema(
        responses=RemoteStateSerializer, parameters=[OpenApiParameter("session_id", required=True)]
    )
    @action(detail=True)
    def session(self, request: Request, id: str) -> Response:
        """What this server reports for a session's id, which need not be registered here."""
        session_id = request.query_params.get("session_id", "")
        report = report_of(actor=self.actor, server_id=self.object_id, session_id=session_id)
        return Response(RemoteStateSerializer(report).data)

    @extend_schema(request=None, responses=AuthorizationSerializer)
    @action(detail=True, methods=["post"])
    def connect(self, request: Request, id: str) -> Response:
        """Starts OAuth for the caller. Send their browser to the address."""
        return Response(
            {"authorization_url": grants.start_connecting(actor=self.actor, server_id=self.object_id)}
        )

    @extend_schema(request=CallbackSerializer, responses=ToolServerSerializer)
    @action(detail=False, methods=["post"])
    def callback(self, request: Request) -> Response:
        """Finishes OAuth for a caller with no browser session: takes the query of the redirect."""
        server = grants.finish_connecting(actor=self.actor, **self.parse(CallbackSerializer))
        return Response(self.get_serializer(server).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def disconnect(self, request: Request, id: str) -> Response:
        """Forgets the caller's OAuth grant."""
        return Response(
            self.get_serializer(grants.disconnect(actor=self.actor, server_id=self.object_id)).data
        )
