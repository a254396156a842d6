from typing import Any
from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions.conversations import share_conversation, unshare_conversation
from chat.api.base import ChatViewSet
from chat.conversations import sharing
from chat.conversations.access import access_conversation
from chat.models import Share
from profiles.api.base import UUID_PATTERN, ChoiceField

SHARE = OpenApiParameter("share", OpenApiTypes.UUID, "path")


class ShareSerializer(serializers.Serializer[Share]):
    id = serializers.UUIDField(read_only=True)
    member = serializers.UUIDField(
        source="principal_id", allow_null=True, help_text="With no `group`, null means the whole tenant."
    )
    group = serializers.UUIDField(source="group_id", allow_null=True, required=False)
    access = ChoiceField(Share.Access.choices, required=False, help_text="By default, read.")
    created_at = serializers.DateTimeField(read_only=True)


class NewShareSerializer(ShareSerializer):
    member = serializers.UUIDField(
        source="principal_id", allow_null=True, required=False, help_text="Null for the whole tenant."
    )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if values.get("principal_id") and values.get("group_id"):
            raise serializers.ValidationError({"group": "Give a member or a group, not both."})
        # The whole tenant must be asked for: a `group` that is null by mistake does not mean it.
        if "principal_id" not in values and not values.get("group_id"):
            raise serializers.ValidationError(
                {"member": "Give a member or a group. A member of null means the whole tenant."}
            )
        return {"principal_id": None, **values}


class ShareRoutes(ChatViewSet):
    @extend_schema(responses=ShareSerializer(many=True))
    @action(detail=True)
    def shares(self, request: Request, id: str) -> Response:
        found = sharing.shares_of(access_conversation(actor=self.actor, conversation_id=self.object_id))
        return self.page(found, ShareSerializer, ordering="-created_at")

    @extend_schema(request=NewShareSerializer, responses={201: ShareSerializer})
    @shares.mapping.post
    def share(self, request: Request, id: str) -> Response:
        """Lets a member, a group or the tenant read it, or write too. Sharing again sets the access."""
        made = share_conversation(
            actor=self.actor, conversation_id=self.object_id, **self.parse(NewShareSerializer)
        )
        return Response(ShareSerializer(made).data, status=201)

    @extend_schema(responses={204: None}, parameters=[SHARE])
    @action(detail=True, methods=["delete"], url_path=f"shares/(?P<share>{UUID_PATTERN})")
    def unshare(self, request: Request, id: str, share: str) -> Response:
        unshare_conversation(actor=self.actor, conversation_id=self.object_id, share_id=UUID(share))
        return Response(status=204)
