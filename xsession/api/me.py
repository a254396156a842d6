"""The caller, and the caller's tenant."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from archive.holds.gateway_records import records_all, set_record_gateway
from profiles import tenant_policy
from profiles.api.base import ActorViewSet
from profiles.models import Profile
from profiles.services import set_default_profile
from profiles.tenants.members import rename_tenant, set_own_name
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Role, Scope
from profiles.tenants.signin import closed_to_password, reachable
from profiles.tenants.sponsors import reset_notices
from xsession.api.policy import TenantPolicySerializer


class TenantNameSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(read_only=True)
    slug = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=150)


class TenantSerializer(TenantNameSerializer, TenantPolicySerializer):
    default_profile = serializers.UUIDField(allow_null=True)
    record_gateway = serializers.BooleanField(help_text="Whether gateway calls with no session are recorded.")


class MeSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    email = serializers.CharField(allow_blank=True)
    name = serializers.CharField(allow_blank=True)
    role = serializers.ChoiceField(Role.choices)
    scopes = serializers.ListField(child=serializers.CharField())
    tenant = TenantSerializer()
    tenants = TenantNameSerializer(many=True, help_text="For a token, only its own tenant.")
    sso_tenants = TenantNameSerializer(many=True, help_text="Those that a password sign-in does not open.")
    notices = serializers.ListField(
        child=serializers.CharField(), help_text="Each admin's link that set the password in 30 days."
    )


class OwnNameSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=150, allow_blank=True, help_text="Blank shows your address.")


def _tenant() -> dict[str, Any]:
    default = Profile.objects.filter(is_default=True).values_list("pk", flat=True).first()
    named = Tenant.objects.values("id", "slug", "name", *tenant_policy.FIELDS).get()
    return {**named, "default_profile": default, "record_gateway": records_all()}


class MeViewSet(ActorViewSet):
    read_scope = write_scope = None

    @extend_schema(responses=MeSerializer)
    def retrieve(self, request: Request) -> Response:
        principal, tenant = self.actor.principal, _tenant()
        user = principal.user
        tenants: list[Any] = (
            [each.tenant for each in reachable(user, request.session)]
            if user and not self.actor.token
            else [tenant]
        )
        me = {
            "id": principal.id,
            "email": user.email if user else "",
            "name": user.name if user else principal.service_name,
            "role": principal.role,
            "scopes": sorted(self.actor.scopes),
            "tenant": tenant,
            "tenants": tenants,
            "sso_tenants": closed_to_password(user, request.session) if user and not self.actor.token else [],
            "notices": reset_notices(user) if user else [],
        }
        return Response(MeSerializer(me).data)

    @extend_schema(request=OwnNameSerializer, responses=MeSerializer)
    def partial_update(self, request: Request) -> Response:
        """Sets your display name. A token needs `tokens:write`."""
        if changes := self.parse(OwnNameSerializer, partial=True):
            set_own_name(actor=self.actor, **changes)
        return self.retrieve(request)


class TenantViewSet(ActorViewSet):
    read_scope = None
    write_scope = Scope.TENANT_WRITE
    serializer_class = TenantSerializer

    def retrieve(self, request: Request) -> Response:
        return Response(TenantSerializer(_tenant()).data)

    def partial_update(self, request: Request) -> Response:
        changes = self.parse(TenantSerializer, partial=True)
        with transaction.atomic():
            if "record_gateway" in changes:
                set_record_gateway(actor=self.actor, on=changes["record_gateway"])
            if changes.keys() & tenant_policy.FIELDS:
                tenant_policy.set_policy(actor=self.actor, changes=changes)
            if "default_profile" in changes:
                set_default_profile(actor=self.actor, profile_id=changes["default_profile"])
            if "name" in changes:
                rename_tenant(actor=self.actor, name=changes["name"])
        return self.retrieve(request)
