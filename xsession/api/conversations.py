from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.api import ConversationMoves
from archive.deletion import delete_conversation
from archive.forks import fork_conversation
from chat.api import conversations
from chat.serializers import ConversationSerializer


class ForkSerializer(serializers.Serializer[Any]):
    through_seq = serializers.IntegerField(
        min_value=1, max_value=2**53, required=False, allow_null=True, help_text="By default, the head."
    )


class ConversationViewSet(ConversationMoves, conversations.ConversationViewSet):
    def destroy(self, request: Request, id: str) -> Response:
        """Deletes the conversation for good, and ends its live turn."""
        delete_conversation(actor=self.actor, conversation_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=ForkSerializer, responses={201: ConversationSerializer})
    @action(detail=True, methods=["post"])
    def fork(self, request: Request, id: str) -> Response:
        """An independent copy up to a message, with the summary and rules that held there."""
        options = self.parse(ForkSerializer)
        fork = fork_conversation(actor=self.actor, conversation_id=self.object_id, **options)
        return Response(ConversationSerializer(fork).data, status=201)
