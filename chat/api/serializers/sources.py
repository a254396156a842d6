from typing import Any

from rest_framework import serializers

from chat.models import Message


class AnswerSourceSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="What the model knew it by.")
    kind = serializers.CharField(help_text="`message`, `archive` (a message in one), `file` or `web`.")
    name = serializers.CharField(
        allow_blank=True, help_text="A file's name, or a chat's or web page's title."
    )
    text = serializers.CharField(allow_blank=True, help_text="The passage that the model was given.")
    conversation = serializers.UUIDField(required=False)
    message = serializers.UUIDField(required=False)
    seq = serializers.IntegerField(required=False)
    role = serializers.ChoiceField(Message.Role.choices, required=False)
    created_at = serializers.DateTimeField(required=False)
    archive = serializers.UUIDField(required=False)
    url = serializers.CharField(required=False)
    file = serializers.UUIDField(
        required=False, help_text="The id of the attachment, or of the project's file."
    )
    project = serializers.UUIDField(required=False)
    page = serializers.IntegerField(required=False, help_text="The number of its page, sheet or slide.")
    place = serializers.CharField(required=False, help_text="Such as `Page 3` or `Sheet 2: Sales`.")
    offset = serializers.IntegerField(required=False, help_text="Where it starts in the file's text.")
