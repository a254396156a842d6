from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions import giving
from chat.api.base import ChatViewSet
from chat.api.serializers.conversations import ConversationSerializer
from chat.conversations.access import visible_conversation
from chat.conversations.readers import seen_by


class OfferSerializer(serializers.Serializer[Any]):
    member = serializers.UUIDField(source="principal_id")


class OfferRoutes(ChatViewSet):
    """The routes under `conversations/{id}/` that give it to another member."""

    @extend_schema(request=OfferSerializer, responses=ConversationSerializer)
    @action(detail=True, methods=["post"])
    def offer(self, request: Request, id: str) -> Response:
        """Offers it to a member, who can read it from now on, and owns it once they accept."""
        offered = giving.offer(
            actor=self.actor, conversation_id=self.object_id, **self.parse(OfferSerializer)
        )
        return Response(ConversationSerializer(offered).data)

    @extend_schema(responses={204: None})
    @offer.mapping.delete
    def end_offer(self, request: Request, id: str) -> Response:
        """Withdraws your offer, or declines one that was made to you."""
        giving.end_offer(actor=self.actor, conversation_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=None, responses={202: ConversationSerializer})
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, id: str) -> Response:
        """Accepts the offer. A moment later, `owner` is you."""
        giving.accept(actor=self.actor, conversation_id=self.object_id)
        conversation = visible_conversation(self.actor.principal.id, self.object_id)
        shown = seen_by(self.actor.principal.id, conversation)(conversation)
        return Response(ConversationSerializer(shown).data, status=202)
