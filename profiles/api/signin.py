from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api.base import ActorViewSet, ChoiceField
from profiles.identity import second_factor
from profiles.identity.models import SignInProvider
from profiles.identity.sso import protocol, providers, requirement
from profiles.identity.sso.arrivals import MAPPED_ROLES
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Scope

ROLES = [role.value for role in MAPPED_ROLES]


class ProviderSerializer(serializers.Serializer[SignInProvider]):
    issuer = serializers.CharField(max_length=500)
    client_id = serializers.CharField(max_length=500)
    client_secret = serializers.CharField(
        max_length=4000, write_only=True, required=False, allow_blank=True, help_text="Kept if left out."
    )
    has_client_secret = serializers.SerializerMethodField()
    scopes = serializers.CharField(max_length=490, default="openid email profile")
    groups_claim = serializers.CharField(max_length=200, default="groups")
    create_groups = serializers.BooleanField(
        required=False, help_text="A new value in the claim makes a group. Kept if left out; at first true."
    )
    group_roles = serializers.DictField(child=ChoiceField(ROLES), default=dict)
    default_role = ChoiceField(
        ROLES, allow_blank=True, default="", help_text="For people in none of the groups. Empty refuses them."
    )
    domains = serializers.ListField(
        child=serializers.CharField(max_length=253),
        max_length=100,
        default=list,
        help_text="Those that are let in; `*` is any. With none, `default_role` admits no newcomer.",
    )

    def get_has_client_secret(self, provider: SignInProvider) -> bool:
        return bool(provider.sealed_secret)

    def validate_scopes(self, text: str) -> str:
        return " ".join(dict.fromkeys(["openid", *text.replace(",", " ").split()]))

    def validate_group_roles(self, roles: dict[str, str]) -> dict[str, str]:
        roles = {group.strip(): role for group, role in roles.items()}
        if len(roles) > 200 or not all(0 < len(group) <= 500 and group.isprintable() for group in roles):
            raise serializers.ValidationError(
                "Give at most 200 groups, each with 1 to 500 visible characters."
            )
        return roles

    def validate_domains(self, domains: list[str]) -> list[str]:
        return sorted({domain.lower().removeprefix("@") for domain in domains})


class SignInSerializer(serializers.Serializer[Any]):
    require_second_factor = serializers.BooleanField()
    require_sso = serializers.BooleanField(help_text="Only an owner's password then opens the tenant.")
    owners_with_password = serializers.IntegerField(
        read_only=True, help_text="How many can enter while the provider is down."
    )
    sso = ProviderSerializer(read_only=True, allow_null=True)
    sso_url = serializers.CharField(read_only=True, help_text="Where members start single sign-on.")
    redirect_uri = serializers.CharField(read_only=True, help_text="To register at the provider.")


class SignInViewSet(ActorViewSet):
    """How people sign in to this tenant."""

    read_scope = write_scope = Scope.TENANT_WRITE
    serializer_class = SignInSerializer

    def retrieve(self, request: Request) -> Response:
        tenant = Tenant.objects.get()
        state = {
            "require_second_factor": tenant.require_second_factor,
            "require_sso": tenant.require_sso,
            "owners_with_password": requirement.owners_with_password().count(),
            "sso": SignInProvider.objects.first(),
            "sso_url": protocol.sign_in_url(tenant),
            "redirect_uri": protocol.callback_url(tenant),
        }
        return Response(SignInSerializer(state).data)

    def partial_update(self, request: Request) -> Response:
        changes = self.parse(SignInSerializer, partial=True)
        with transaction.atomic():
            if "require_second_factor" in changes:
                second_factor.set_requirement(actor=self.actor, required=changes["require_second_factor"])
            if "require_sso" in changes:
                requirement.set_requirement(actor=self.actor, required=changes["require_sso"])
        return self.retrieve(request)


class ProviderViewSet(ActorViewSet):
    """The tenant's OpenID Connect provider."""

    read_scope = write_scope = Scope.TENANT_WRITE
    serializer_class = ProviderSerializer

    def update(self, request: Request) -> Response:
        provider = providers.save_provider(actor=self.actor, fields=self.parse(ProviderSerializer))
        return Response(ProviderSerializer(provider).data)

    def destroy(self, request: Request) -> Response:
        providers.remove_provider(actor=self.actor)
        return Response(status=204)
