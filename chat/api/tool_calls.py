import base64
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.api.serializers.tool_calls import DecisionSerializer, ListedToolRunSerializer, ToolRunSerializer
from chat.conversations.access import as_seen_by
from chat.conversations.readers import seen_by
from chat.models import Conversation, ToolRun
from chat.tools import results
from chat.turns import approvals
from profiles.api.base import ChoiceField
from profiles.tenants.errors import Refusal, not_found


class ToolCallFilter(serializers.Serializer[Any]):
    status = ChoiceField(ToolRun.Status.choices, required=False)
    writable = serializers.BooleanField(
        required=False, help_text="True leaves out the conversations that you may only read."
    )


class ToolCallViewSet(ChatViewSet):
    serializer_class = ToolRunSerializer
    queryset = ToolRun.objects.none()

    def run(self) -> ToolRun:
        return approvals.readable_run(actor=self.actor, run_id=self.object_id)

    @extend_schema(parameters=[ToolCallFilter], responses=ListedToolRunSerializer(many=True))
    def list(self, request: Request) -> Response:
        """The calls that you may see, across conversations. Those `awaiting_approval` wait for someone."""
        wanted, viewer_id = self.parse_query(ToolCallFilter), self.actor.principal.id
        found = approvals.decidable_runs if wanted.pop("writable", False) else approvals.visible_runs
        page = self.paginate_queryset(found(self.actor).filter(**wanted)) or []
        of_page = Conversation.objects.filter(pk__in={run.conversation_id for run in page})
        conversations, shape, shown = as_seen_by(viewer_id, of_page).in_bulk(), ListedToolRunSerializer(), []
        for run in page:
            if conversation := conversations.get(run.conversation_id):
                seen: Any = seen_by(viewer_id, conversation)
                run.conversation = seen(conversation)
                shown.append(shape.to_representation(seen(run)))
        return self.get_paginated_response(shown)

    def retrieve(self, request: Request, id: str) -> Response:
        run = self.run()
        return Response(ToolRunSerializer(seen_by(self.actor.principal.id, run.conversation)(run)).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def result(self, request: Request, id: str) -> Response:
        """MCP's whole CallToolResult: `content`, `structuredContent`, `isError` and `_meta`."""
        run = approvals.access_run(actor=self.actor, run_id=self.object_id)
        if not run.result:
            raise Refusal("no_result_yet", "This call has not ended.", status=409)
        return Response(run.result | ({"_meta": run.result_meta} if run.result_meta else {}))

    @extend_schema(
        responses={(200, "image/*"): OpenApiTypes.BINARY}, parameters=[OpenApiParameter("index", int, "path")]
    )
    @action(detail=True, url_path=r"images/(?P<index>[0-9]{1,6})")
    def image(self, request: Request, id: str, index: str) -> HttpResponse:
        run = self.run()
        try:
            image = results.images_of(run.result)[int(index)]
            data = base64.b64decode(image["data"])
        except (IndexError, ValueError):
            raise not_found("image") from None
        return HttpResponse(data, content_type=image["mimeType"])

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, id: str) -> Response:
        return self._decide(approve=True)

    @extend_schema(request=DecisionSerializer, responses=ToolRunSerializer)
    @action(detail=True, methods=["post"])
    def deny(self, request: Request, id: str) -> Response:
        """The model is told, and the turn goes on."""
        return self._decide(approve=False, **self.parse(DecisionSerializer))

    def _decide(self, *, approve: bool, reason: str = "") -> Response:
        run = self.run()
        approvals.decide(
            actor=self.actor,
            conversation_id=run.conversation_id,
            run_id=run.id,
            approve=approve,
            reason=reason,
        )
        return self.retrieve(self.request, str(run.id))
