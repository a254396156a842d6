from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.api.serializers.context import ConstraintSerializer, ContextSerializer, SummarySerializer
from chat.api.serializers.fields import TextField
from chat.context import overview, rules, snapshot, summaries
from chat.conversations.access import access_active_conversation
from chat.models import Conversation, Summary

RECALL = OpenApiParameter("recall", bool, description="False leaves out the two built-in tools.")


class CompactSerializer(serializers.Serializer[Any]):
    external = serializers.BooleanField(default=False, help_text="Call no model: the client writes the text.")


class SummaryTextSerializer(serializers.Serializer[Any]):
    text = TextField(allow_blank=True)


class ContextRoutes(ChatViewSet):
    """The routes under `conversations/{id}/` that are about its context."""

    def active_conversation(self) -> Conversation:
        return access_active_conversation(actor=self.actor, conversation_id=self.object_id)

    @extend_schema(responses=ContextSerializer)
    @action(detail=True)
    def context(self, request: Request, id: str) -> Response:
        """The budget, and what fills it."""
        return Response(ContextSerializer(overview.describe(self.active_conversation())).data)

    @extend_schema(responses=OpenApiTypes.OBJECT, parameters=[RECALL])
    @action(detail=True, url_path="request", url_name="request")
    def next_request(self, request: Request, id: str) -> Response:
        """The Chat Completions body that would be sent next. It calls no model."""
        return Response(overview.next_request(self.active_conversation(), recall=self.flag("recall", True)))

    @extend_schema(request=CompactSerializer, responses={202: SummarySerializer})
    @action(detail=True, methods=["post"])
    def compact(self, request: Request, id: str) -> Response:
        """Summarises all but the most recent turns."""
        options = self.parse(CompactSerializer)
        summary = summaries.compact(actor=self.actor, conversation_id=self.object_id, **options)
        return Response(SummarySerializer(summary).data, status=202)

    @extend_schema(responses=SummarySerializer(many=True))
    @action(detail=True)
    def summaries(self, request: Request, id: str) -> Response:
        """Every version of the summary and every attempt at one, newest first."""
        records = Summary.objects.filter(conversation=self.active_conversation())
        return self.page(records, SummarySerializer, ordering="-created_at")

    @extend_schema(responses=ConstraintSerializer(many=True))
    @action(detail=True)
    def constraints(self, request: Request, id: str) -> Response:
        """The rules on the path to the head, newest first, including those that a later one reversed."""
        return self.page(
            snapshot.rules_on_path(self.active_conversation()), ConstraintSerializer, ordering="-number"
        )

    @extend_schema(request=ConstraintSerializer, responses={201: ConstraintSerializer})
    @constraints.mapping.post
    def add_constraint(self, request: Request, id: str) -> Response:
        rule = rules.add_rule(
            actor=self.actor, conversation_id=self.object_id, **self.parse(ConstraintSerializer)
        )
        return Response(ConstraintSerializer(rule).data, status=201)

    @extend_schema(responses=ConstraintSerializer(many=True))
    @action(detail=True, url_path="doubtful-constraints", pagination_class=None)
    def doubtful_constraints(self, request: Request, id: str) -> Response:
        """Up to 200 standing rules that an earlier version found, and that this one would not."""
        doubtful = rules.doubtful_rules(self.active_conversation())
        return Response(list(map(ConstraintSerializer().to_representation, doubtful)))


class SummaryViewSet(ChatViewSet):
    serializer_class = SummarySerializer
    queryset = Summary.objects.none()

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(
            SummarySerializer(summaries.access_summary(actor=self.actor, summary_id=self.object_id)).data
        )

    @extend_schema(request=SummaryTextSerializer)
    @action(detail=True, methods=["post"])
    def commit(self, request: Request, id: str) -> Response:
        """Takes a client's answer to an external summary's prompt. `status` is `committed` or `rejected`."""
        given = self.parse(SummaryTextSerializer)
        summary = summaries.commit_external(actor=self.actor, summary_id=self.object_id, **given)
        return Response(SummarySerializer(summary).data)

    @extend_schema(request=SummaryTextSerializer, responses={201: SummarySerializer})
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, id: str) -> Response:
        """Makes a new version of the summary in use. `status` is `committed` or `rejected`."""
        summary = summaries.correct(
            actor=self.actor, summary_id=self.object_id, **self.parse(SummaryTextSerializer)
        )
        return Response(SummarySerializer(summary).data, status=201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def rollback(self, request: Request, id: str) -> Response:
        """Goes back to the version before the summary in use."""
        return Response(
            SummarySerializer(summaries.roll_back(actor=self.actor, summary_id=self.object_id)).data
        )
