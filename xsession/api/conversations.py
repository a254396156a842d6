from collections.abc import Callable
from functools import partial
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.api.archives import ConversationMoves
from archive.api.exports import ConversationExport
from archive.deletion import delete_conversation, discard_unused
from archive.forks.forking import fork_conversation
from archive.services import archive_conversation
from chat.actions.conversations import update_conversation
from chat.api import conversations
from chat.api.serializers.conversations import ConversationSerializer
from profiles.api.base import ChoiceField
from profiles.tenants.errors import Refusal


class ForkSerializer(serializers.Serializer[Any]):
    through_seq = serializers.IntegerField(
        min_value=1, max_value=2**53, required=False, allow_null=True, help_text="By default, the head."
    )


class BulkChangeSerializer(serializers.Serializer[Any]):
    action = ChoiceField(["archive", "delete", "move"])
    ids = serializers.ListField(child=serializers.UUIDField(), allow_empty=False, max_length=100)
    project = serializers.UUIDField(
        allow_null=True, default=None, help_text="For a move; null is no project."
    )


class BulkFailureSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    code = serializers.CharField()
    message = serializers.CharField()


class BulkOutcomeSerializer(serializers.Serializer[Any]):
    done = serializers.ListField(child=serializers.UUIDField())
    failed = BulkFailureSerializer(many=True)


class ConversationViewSet(ConversationMoves, ConversationExport, conversations.ConversationViewSet):
    @extend_schema(
        parameters=[OpenApiParameter("unused", bool, description="True discards it only if it is empty.")]
    )
    def destroy(self, request: Request, id: str) -> Response:
        """Deletes the conversation for good, and ends its live turn."""
        remove = discard_unused if self.flag("unused", False) else delete_conversation
        remove(actor=self.actor, conversation_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=BulkChangeSerializer, responses=BulkOutcomeSerializer)
    @action(detail=False, methods=["post"])
    def bulk(self, request: Request) -> Response:
        """Archives, deletes or moves each by itself: one that is refused does not hold up the others."""
        asked = self.parse(BulkChangeSerializer)
        changes: dict[str, Callable[..., object]] = {
            "archive": archive_conversation,
            "delete": delete_conversation,
            "move": partial(update_conversation, changes={"project_id": asked["project"]}),
        }
        done, failed = [], []
        for id in dict.fromkeys(asked["ids"]):
            try:
                changes[asked["action"]](actor=self.actor, conversation_id=id)
                done.append(id)
            except Refusal as refusal:
                failed.append({"id": id, "code": refusal.code, "message": refusal.message})
        return Response({"done": done, "failed": failed})

    @extend_schema(request=ForkSerializer, responses={201: ConversationSerializer})
    @action(detail=True, methods=["post"])
    def fork(self, request: Request, id: str) -> Response:
        """An independent copy up to a message, with the summary and rules that held there."""
        options = self.parse(ForkSerializer)
        fork = fork_conversation(actor=self.actor, conversation_id=self.object_id, **options)
        return Response(ConversationSerializer(fork).data, status=201)
