"""Servers and their tools, as REST takes and shows them."""

import json
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from chat.actions.tool_choices import Listing
from chat.models import ToolLink, ToolServer
from chat.tools import servers
from chat.tools.arguments import parse_arguments
from chat.tools.catalogue import Entry
from profiles.api.base import ChoiceField
from profiles.api.groups import GroupsField
from profiles.api.profiles import ApiKeyField


class ToolServerSerializer(serializers.Serializer[ToolServer]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=200)
    url = serializers.CharField(max_length=2000)
    token = ApiKeyField()
    has_token = serializers.SerializerMethodField()
    approval = ChoiceField(ToolServer.Approval.choices, required=False)
    shared = serializers.BooleanField(required=False)
    groups = GroupsField(help_text="The groups that may use it. Only an admin sets them.")
    given_out = serializers.BooleanField(
        read_only=True, help_text="An admin gave it to the tenant or to groups. Otherwise it is personal."
    )
    oauth_client_id = serializers.CharField(
        max_length=500,
        allow_blank=True,
        required=False,
        help_text="Only where clients cannot register themselves.",
    )
    oauth_client_secret = ApiKeyField()
    connected = serializers.SerializerMethodField(help_text="The caller has an OAuth grant for it.")
    owner = serializers.UUIDField(source="owner_id", read_only=True)
    editable = serializers.SerializerMethodField()
    blocked = serializers.SerializerMethodField(help_text="Why the tenant's policy blocks it, or null.")
    created_at = serializers.DateTimeField(read_only=True)

    def get_has_token(self, server: ToolServer) -> bool:
        return bool(server.sealed_token)

    def get_connected(self, server: ToolServer) -> bool:
        return server.id in self.context["view"].connected

    def get_blocked(self, server: ToolServer) -> str | None:
        return servers.why_blocked(server, self.context["view"].actor.principal.tenant) or None

    def get_editable(self, server: ToolServer) -> bool:
        return servers.may_edit(self.context["view"].actor, server)


class ToolSerializer(serializers.Serializer[Entry]):
    name = serializers.CharField()
    model_name = serializers.CharField(source="alias", allow_blank=True, help_text="In this conversation.")
    description = serializers.CharField(allow_blank=True)
    enabled = serializers.BooleanField()
    read_only = serializers.BooleanField()  # type: ignore[assignment]
    needs_approval = serializers.BooleanField()
    visibility = serializers.ListField(child=serializers.CharField(), help_text="`model`, `app` or both.")
    app_uri = serializers.SerializerMethodField()
    definition = serializers.DictField(source="listed", help_text="MCP's Tool object, with its `_meta`.")

    def get_app_uri(self, entry: Entry) -> str | None:
        return entry.app_uri or None


class ProblemSerializer(serializers.Serializer[ToolLink]):
    code = serializers.CharField(source="problem_code")
    message = serializers.CharField(source="problem_message")


class ToolListingSerializer(serializers.Serializer[Listing]):
    server = serializers.UUIDField(source="link.server_id")
    name = serializers.CharField(source="link.server.name")
    problem = serializers.SerializerMethodField(help_text="With one, `tools` are those last seen.")
    tools = ToolSerializer(many=True)

    @extend_schema_field(ProblemSerializer(allow_null=True))
    def get_problem(self, listing: Listing) -> Any:
        return ProblemSerializer(listing.link).data if listing.link.problem_code else None


class ToolListingsSerializer(serializers.Serializer[Any]):
    servers = ToolListingSerializer(many=True)


class SwitchSerializer(serializers.Serializer[Any]):
    server = serializers.UUIDField()
    enabled = serializers.DictField(child=serializers.BooleanField(), help_text="By the tool's name.")


class NewCallSerializer(serializers.Serializer[Any]):
    server = serializers.UUIDField()
    name = serializers.CharField(max_length=200)
    arguments = serializers.DictField(default=dict)

    def validate_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if parse_arguments(json.dumps(arguments)) is None:
            raise serializers.ValidationError("They hold NaN, or a character that is not text.")
        return arguments


class ResourceQuerySerializer(serializers.Serializer[Any]):
    server = serializers.UUIDField()
    uri = serializers.CharField(max_length=2000)


class AuthorizationSerializer(serializers.Serializer[Any]):
    authorization_url = serializers.CharField()


class CallbackSerializer(serializers.Serializer[Any]):
    # Authorization servers add these to a redirect.
    ignored_fields = ("scope", "session_state", "error", "error_description", "error_uri")

    state = serializers.CharField(max_length=200)
    code = serializers.CharField(max_length=8000, allow_blank=True, default="")
    iss = serializers.CharField(max_length=2000, allow_blank=True, default="")
