from typing import Any

from rest_framework import serializers

from chat.models import Message


class AnswerSourceSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="What the model knew it by.")
    kind = serializers.CharField(help_text="`message`, `archive` (a message in one) or `web`.")
    name = serializers.CharField(allow_blank=True, help_text="The title of its conversation or page.")
    text = serializers.CharField(allow_blank=True, help_text="The passage that the model was given.")
    conversation = serializers.UUIDField(required=False)
    message = serializers.UUIDField(required=False)
    seq = serializers.IntegerField(required=False)
    role = serializers.ChoiceField(Message.Role.choices, required=False)
    created_at = serializers.DateTimeField(required=False)
    archive = serializers.UUIDField(required=False)
    url = serializers.CharField(required=False)
