from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from archive.offboarding import services
from archive.offboarding.models import Offboarding, Part
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.tenants.scopes import Scope


class OffboardSerializer(serializers.Serializer[Any]):
    to = serializers.UUIDField(source="receiver_id", help_text="A present member or a service.")
    hand_over = serializers.ListField(
        source="parts",
        child=ChoiceField(Part.values),
        required=False,
        max_length=20,
        help_text="By default, all but `conversations`.",
    )
    reason = serializers.CharField(
        max_length=500,
        required=False,
        allow_blank=True,
        help_text="Needed for `conversations`, and if the member stays. It goes into the audit log.",
    )
    remove = serializers.BooleanField(required=False, help_text="True also ends the membership, at once.")


class OffboardingSerializer(serializers.Serializer[Offboarding]):
    id = serializers.UUIDField()
    member = serializers.UUIDField(source="member_id")
    to = serializers.UUIDField(source="receiver_id")
    hand_over = serializers.ListField(source="parts", child=serializers.CharField())
    status = serializers.CharField(help_text="`requested`, `running`, `stopped` or `done`.")
    problem = serializers.CharField(help_text="Why it stops early: `cancelled`, `receiver_left` or `erased`.")
    handed = serializers.DictField(child=serializers.IntegerField(), help_text="Counts so far, by part.")
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="Counts so far, by cause.")
    requested_by = serializers.UUIDField(source="requested_by_id")
    approved_by = serializers.UUIDField(source="approved_by_id", allow_null=True)
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class OwnedSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField()
    part = serializers.CharField(allow_null=True, help_text="What to put in `hand_over`. Null: it stays.")
    names = serializers.ListField(child=serializers.CharField(), help_text="Up to 20 that you may see.")
    note = serializers.CharField(allow_blank=True)


class LeaverSerializer(serializers.Serializer[services.Leaver]):
    member = serializers.UUIDField(source="member.id")
    active = serializers.BooleanField(source="member.is_active", help_text="False for a former member.")
    owns = OwnedSerializer(many=True)
    second_admin = serializers.BooleanField(help_text="Whether `conversations` needs a second admin.")
    offboarding = OffboardingSerializer(allow_null=True, help_text="The latest, if there is one.")


class OffboardingViewSet(ActorViewSet):
    read_scope = Scope.AUDIT_READ
    write_scope = Scope.TENANT_WRITE
    serializer_class = LeaverSerializer

    def retrieve(self, request: Request, id: str) -> Response:
        """Shows what a present or former member owns, and how far a hand-over has come."""
        leaver = services.look_at_leaver(actor=self.actor, member_id=self.object_id)
        return Response(LeaverSerializer(leaver).data)

    @extend_schema(request=OffboardSerializer, responses={202: OffboardingSerializer})
    def create(self, request: Request, id: str) -> Response:
        """Hands their things to someone else, by a job. A second admin approves with the same request."""
        terms = self.parse(OffboardSerializer)
        offboarding = services.offboard_member(actor=self.actor, member_id=self.object_id, **terms)
        return Response(OffboardingSerializer(offboarding).data, status=202)

    def destroy(self, request: Request, id: str) -> Response:
        """Turns down a request, or stops a hand-over. What has changed hands stays with the receiver."""
        services.stop_offboarding(actor=self.actor, member_id=self.object_id)
        return Response(status=204)
