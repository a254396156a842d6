"""The tenant's policy as REST takes it, and its preview."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions.policy_preview import MOST_LISTED, Preview, Stopped, preview_policy
from profiles.addresses import MAX_LENGTH, BadAddress
from profiles.allowed_hosts import MOST_HOSTS, clean_hosts
from profiles.api.base import ActorViewSet
from profiles.tenants.scopes import Scope


class TenantPolicySerializer(serializers.Serializer[Any]):
    personal_profiles = serializers.BooleanField(help_text="False blocks those that no admin has shared.")
    personal_tool_servers = serializers.BooleanField(help_text="The same for tool servers.")
    allowed_hosts = serializers.ListField(
        child=serializers.CharField(max_length=MAX_LENGTH, allow_blank=True),
        max_length=MOST_HOSTS,
        help_text="For profiles and tool servers: `host`, `host:port` or `*.domain`. Empty allows any.",
    )

    def validate_allowed_hosts(self, texts: list[str]) -> list[str]:
        try:
            return clean_hosts(texts)
        except BadAddress as problem:
            raise serializers.ValidationError(str(problem)) from None


class ProposedPolicySerializer(TenantPolicySerializer):
    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = False
        return fields


class StoppedSerializer(serializers.Serializer[Stopped]):
    id = serializers.UUIDField(source="row.id")
    name = serializers.CharField(source="row.name")
    host = serializers.SerializerMethodField()
    owner = serializers.UUIDField(source="row.owner_id")
    owner_name = serializers.CharField(source="row.owner")
    given_out = serializers.BooleanField(source="row.given_out", help_text="To the tenant or to groups.")
    reason = serializers.CharField()
    conversations = serializers.IntegerField(allow_null=True, help_text="The active ones that use a profile.")

    def get_host(self, stopped: Stopped) -> str:
        return stopped.url.partition("?")[0].split("/")[2]


class TenantPolicyPreviewSerializer(serializers.Serializer[Preview]):
    profiles = StoppedSerializer(many=True, help_text=f"At most {MOST_LISTED}, the most used first.")
    profile_count = serializers.IntegerField()
    tool_servers = StoppedSerializer(many=True, help_text=f"At most {MOST_LISTED}.")
    tool_server_count = serializers.IntegerField()
    conversation_count = serializers.IntegerField(help_text="The active ones that need another model.")
    members_without_model = serializers.IntegerField(help_text="Those who may chat, and have no allowed one.")


class TenantPolicyViewSet(ActorViewSet):
    read_scope = write_scope = Scope.TENANT_WRITE

    @extend_schema(request=ProposedPolicySerializer, responses=TenantPolicyPreviewSerializer)
    def preview(self, request: Request) -> Response:
        """What the policy would block with these changes, or with none what it blocks now. Saves nothing."""
        preview = preview_policy(actor=self.actor, changes=self.parse(ProposedPolicySerializer))
        return Response(TenantPolicyPreviewSerializer(preview).data)
