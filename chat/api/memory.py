from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.models import Conversation, MemorySettings
from chat.search.choices import change_settings, settings_of
from chat.search.status import Status, status_of
from profiles.api.base import ChoiceField


class MemorySettingsSerializer(serializers.Serializer[MemorySettings]):
    memory = ChoiceField(
        Conversation.Memory.choices, required=False, help_text="What your new conversations start with."
    )
    embedding_profile = serializers.UUIDField(
        source="embedding_profile_id",
        allow_null=True,
        required=False,
        help_text="A profile of the kind `embedding`. It is sent all of your chats that are not left out.",
    )


class MemoryStatusSerializer(serializers.Serializer[Status]):
    pending = serializers.IntegerField(help_text="Your messages, files and archives that wait to be indexed.")
    pending_embeddings = serializers.IntegerField(help_text="Of those, the ones that wait for their vectors.")
    embedding_error = serializers.CharField(allow_null=True, help_text="Why no vectors are being made.")
    archives = serializers.IntegerField(help_text="How many of your archives are in the index.")


class MemoryViewSet(ChatViewSet):
    serializer_class = MemorySettingsSerializer

    def retrieve(self, request: Request) -> Response:
        """What you chose for your memory."""
        return Response(MemorySettingsSerializer(settings_of(self.actor.principal.id)).data)

    def partial_update(self, request: Request) -> Response:
        chosen = change_settings(actor=self.actor, changes=self.parse(MemorySettingsSerializer, partial=True))
        return Response(MemorySettingsSerializer(chosen).data)

    @extend_schema(responses=MemoryStatusSerializer)
    def status(self, request: Request) -> Response:
        """What waits to be indexed. At 0, recall and search cover all of your text."""
        return Response(MemoryStatusSerializer(status_of(self.actor.principal.id)).data)
