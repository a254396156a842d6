"""The routes of one rule of a conversation, and of the rules for all of a person's conversations."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions.rules import widen_rule
from chat.api.base import ChatViewSet
from chat.api.serializers.context import ConstraintSerializer, PersonalRuleSerializer
from chat.context import personal_rules, rules
from chat.models import PersonalRule, Rule


class WidenSerializer(serializers.Serializer[Any]):
    scope = serializers.ChoiceField(["project", "personal"])


class ConstraintViewSet(ChatViewSet):
    serializer_class = ConstraintSerializer
    queryset = Rule.objects.none()

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(
            ConstraintSerializer(rules.access_rule(actor=self.actor, rule_id=self.object_id)).data
        )

    def partial_update(self, request: Request, id: str) -> Response:
        rule = rules.edit_rule(actor=self.actor, rule_id=self.object_id, **self.parse(ConstraintSerializer))
        return Response(ConstraintSerializer(rule).data)

    def destroy(self, request: Request, id: str) -> Response:
        rules.drop_rule(actor=self.actor, rule_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=WidenSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def widen(self, request: Request, id: str) -> Response:
        """Copies the rule to the conversation's project, or to the caller's personal rules."""
        widen_rule(actor=self.actor, rule_id=self.object_id, **self.parse(WidenSerializer))
        return Response(status=204)


class PersonalRuleViewSet(mixins.ListModelMixin, ChatViewSet):
    """The rules that hold in all of the caller's conversations."""

    serializer_class = PersonalRuleSerializer
    queryset = PersonalRule.objects.none()

    def get_queryset(self) -> QuerySet[PersonalRule]:
        return personal_rules.owned_by(self.actor.principal.id)

    def create(self, request: Request) -> Response:
        rule = personal_rules.add_personal_rule(actor=self.actor, **self.parse(PersonalRuleSerializer))
        return Response(PersonalRuleSerializer(rule).data, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        rule = personal_rules.access_personal_rule(actor=self.actor, rule_id=self.object_id)
        return Response(PersonalRuleSerializer(rule).data)

    def destroy(self, request: Request, id: str) -> Response:
        personal_rules.remove_personal_rule(actor=self.actor, rule_id=self.object_id)
        return Response(status=204)
