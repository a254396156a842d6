from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions import app_calls, tool_choices
from chat.api.base import ChatViewSet
from chat.api.serializers.tool_calls import ToolRunSerializer
from chat.api.serializers.tool_servers import (
    NewCallSerializer,
    ResourceQuerySerializer,
    SwitchSerializer,
    ToolListingsSerializer,
)
from chat.conversations.access import readable_active_conversation
from chat.conversations.readers import seen_by
from chat.models import ToolRun
from chat.tools import runs

REFRESH = OpenApiParameter("refresh", bool, description="True asks every server again.")


class CallFilterSerializer(serializers.Serializer[Any]):
    message = serializers.ListField(
        child=serializers.UUIDField(), max_length=200, required=False, help_text="Only these answers' calls."
    )
    open = serializers.BooleanField(default=False, help_text="Only calls that have not ended.")


class ToolRoutes(ChatViewSet):
    """The routes under `conversations/{id}/` that are about its tools."""

    @extend_schema(responses=ToolListingsSerializer, parameters=[REFRESH])
    @action(detail=True)
    def tools(self, request: Request, id: str) -> Response:
        """Its servers, with their tools and switches."""
        refresh = self.flag("refresh", False)
        found = tool_choices.conversation_tools(
            actor=self.actor, conversation_id=self.object_id, refresh=refresh
        )
        return Response(ToolListingsSerializer({"servers": found}).data)

    @extend_schema(request=SwitchSerializer, responses=ToolListingsSerializer)
    @tools.mapping.post
    def switch_tools(self, request: Request, id: str) -> Response:
        """Switches the named tools of one server on or off."""
        switches = self.parse(SwitchSerializer)
        conversation = tool_choices.switch_tools(actor=self.actor, conversation_id=self.object_id, **switches)
        return Response(ToolListingsSerializer({"servers": tool_choices.listings(conversation)}).data)

    @extend_schema(responses=ToolRunSerializer(many=True), parameters=[CallFilterSerializer])
    @action(detail=True, url_path="tool-calls")
    def tool_calls(self, request: Request, id: str) -> Response:
        """The calls of the model, on every branch, and of apps."""
        conversation = readable_active_conversation(actor=self.actor, conversation_id=self.object_id)
        wanted = CallFilterSerializer(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        found = ToolRun.objects.filter(conversation=conversation)
        if wanted.validated_data["open"]:
            found = runs.open_runs(conversation)
        if conversation.owner_id != self.actor.principal.id:
            found = found.filter(message__on_path=True)
        if messages := wanted.validated_data.get("message"):
            found = found.filter(message__in=messages)
        return self.page_as_seen(found, ToolRunSerializer(), seen_by(self.actor.principal.id, conversation))

    @extend_schema(request=NewCallSerializer, responses={202: ToolRunSerializer})
    @tool_calls.mapping.post
    def call_tool(self, request: Request, id: str) -> Response:
        """Calls a tool for an app, under the same approval and audit. The model is not told."""
        call = self.parse(NewCallSerializer)
        run = app_calls.call_tool(actor=self.actor, conversation_id=self.object_id, **call)
        return Response(ToolRunSerializer(run).data, status=202)

    @extend_schema(request=ResourceQuerySerializer, responses=OpenApiTypes.OBJECT)
    @action(detail=True, methods=["post"], url_path="read-resource")
    def read_resource(self, request: Request, id: str) -> Response:
        """MCP's ReadResourceResult for a resource of one of its servers, such as an app's `ui://` page."""
        query = self.parse(ResourceQuerySerializer)
        return Response(tool_choices.read_resource(actor=self.actor, conversation_id=self.object_id, **query))
