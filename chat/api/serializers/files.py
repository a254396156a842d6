from typing import Any

from rest_framework import serializers

from chat.api.serializers.conversations import AttachmentSerializer


class PendingAttachmentSerializer(AttachmentSerializer):
    warnings = serializers.ListField(
        child=serializers.CharField(), help_text="What was not read from it, and what will not fit."
    )


class AttachmentCheckSerializer(serializers.Serializer[Any]):
    attachments = serializers.ListField(child=serializers.UUIDField(), max_length=20)


class FileTextQuerySerializer(serializers.Serializer[Any]):
    offset = serializers.IntegerField(min_value=0, default=0, help_text="In characters.")


class FileTextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True, help_text="Empty for a picture.")
    next_offset = serializers.IntegerField(allow_null=True, help_text="Null at the end of the text.")
    warnings = serializers.ListField(child=serializers.CharField(), help_text="What was not read from it.")
