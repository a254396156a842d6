"""The REST routes for legal holds, retention policies and the second-admin rule."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.holds import holds, safeguard
from archive.policies import policies
from archive.retention.models import Hold, Policy
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.tenants.errors import not_found
from profiles.tenants.scopes import Scope


class ReasonSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=2000, help_text="It stays in the audit log for good.")


class HoldSerializer(ReasonSerializer):
    id = serializers.UUIDField(read_only=True)
    member = serializers.UUIDField(source="member_id", required=False, allow_null=True)
    conversation = serializers.UUIDField(source="conversation_id", required=False, allow_null=True)
    placed_by = serializers.UUIDField(source="placed_by_id", read_only=True)
    lift_requested_by = serializers.UUIDField(source="lift_requested_by_id", read_only=True, allow_null=True)
    lifted_by = serializers.UUIDField(source="lifted_by_id", read_only=True, allow_null=True)
    lifted_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="Null while in force.")
    created_at = serializers.DateTimeField(read_only=True)


class HoldFilter(serializers.Serializer[Any]):
    state = ChoiceField(["in_force", "lifted"], required=False)
    member = serializers.UUIDField(source="member_id", required=False)
    conversation = serializers.UUIDField(source="conversation_id", required=False)


def _days(least: int, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=least, max_value=policies.MOST_DAYS, required=False, allow_null=True, help_text=help_text
    )


class PolicySerializer(serializers.Serializer[Policy]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=100)
    member = serializers.UUIDField(
        source="member_id",
        required=False,
        allow_null=True,
        help_text="With no `group`, null covers everyone.",
    )
    group = serializers.UUIDField(
        source="group_id", required=False, allow_null=True, help_text="It stays set if the group is deleted."
    )
    archive_after_days = _days(1, "Since the last message or restore.")
    review_after_days = _days(0, "Since it was archived.")
    least_age_days = _days(1, "Nothing younger is deleted, even while `enabled` is false.")
    enabled = serializers.BooleanField(required=False, help_text="Whether it runs on the schedule.")
    last_run_at = serializers.DateTimeField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class SecondAdminSerializer(serializers.Serializer[Any]):
    enabled = serializers.BooleanField(help_text="Whether a deletion needs a second admin.")
    warning = serializers.CharField(
        allow_blank=True, help_text="To show before an admin is removed or demoted. Empty if two would stay."
    )


class RetentionViewSet(ActorViewSet):
    read_scope = Scope.AUDIT_READ
    write_scope = Scope.TENANT_WRITE


class HoldViewSet(RetentionViewSet):
    serializer_class = HoldSerializer
    queryset = Hold.objects.none()

    @extend_schema(parameters=[HoldFilter])
    def list(self, request: Request) -> Response:
        wanted = self.parse_query(HoldFilter)
        if state := wanted.pop("state", None):
            wanted["lifted_at__isnull"] = state == "in_force"
        return self.page(Hold.objects.filter(**wanted), HoldSerializer, ordering="-created_at")

    def retrieve(self, request: Request, id: str) -> Response:
        for hold in Hold.objects.filter(pk=self.object_id):
            return Response(HoldSerializer(hold).data)
        raise not_found("hold")

    def create(self, request: Request) -> Response:
        """Holds a `member`, a `conversation` or, with neither, the whole tenant."""
        hold = holds.place_hold(actor=self.actor, **self.parse(HoldSerializer))
        return Response(HoldSerializer(hold).data, status=201)

    @extend_schema(request=ReasonSerializer, responses={200: HoldSerializer, 202: HoldSerializer})
    @action(detail=True, methods=["post"])
    def lift(self, request: Request, id: str) -> Response:
        """Lifts the hold. 202 means that it stays in force until a second admin lifts it too."""
        hold = holds.lift_hold(actor=self.actor, hold_id=self.object_id, **self.parse(ReasonSerializer))
        return Response(HoldSerializer(hold).data, status=200 if hold.lifted_at else 202)

    @extend_schema(request=ReasonSerializer, responses=HoldSerializer)
    @action(detail=True, methods=["post"])
    def keep(self, request: Request, id: str) -> Response:
        """Turns down a request to lift the hold."""
        holds.keep_hold(actor=self.actor, hold_id=self.object_id, **self.parse(ReasonSerializer))
        return self.retrieve(request, id)


class PolicyViewSet(mixins.ListModelMixin, RetentionViewSet):
    serializer_class = PolicySerializer
    queryset = Policy.objects.none()

    def get_queryset(self) -> QuerySet[Policy]:
        return Policy.objects.all()

    def retrieve(self, request: Request, id: str) -> Response:
        for policy in Policy.objects.filter(pk=self.object_id):
            return Response(PolicySerializer(policy).data)
        raise not_found("policy")

    def create(self, request: Request) -> Response:
        policy = policies.save_policy(actor=self.actor, **self.parse(PolicySerializer))
        return Response(PolicySerializer(policy).data, status=201)

    def partial_update(self, request: Request, id: str) -> Response:
        terms = self.parse(PolicySerializer, partial=True)
        policy = policies.save_policy(actor=self.actor, policy_id=self.object_id, **terms)
        return Response(PolicySerializer(policy).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Removes the policy. What it archived or queued stays as it is."""
        policies.remove_policy(actor=self.actor, policy_id=self.object_id, reason="")
        return Response(status=204)


class SecondAdminViewSet(RetentionViewSet):
    serializer_class = SecondAdminSerializer

    def retrieve(self, request: Request) -> Response:
        return Response({"enabled": safeguard.is_required(), "warning": safeguard.departure_warning()})
