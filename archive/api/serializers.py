from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from archive.api.cases import spans
from archive.cases.own_archives import Match
from archive.models import Archive
from archive.services import POLICY
from chat.api.serializers.conversations import ConversationSerializer, TurnErrorSerializer
from chat.api.serializers.fields import SessionIdField
from chat.models import Conversation
from profiles.api.base import ChoiceField


class ArchiveSerializer(serializers.Serializer[Archive]):
    id = serializers.UUIDField()
    conversation = serializers.UUIDField(source="conversation_id")
    owner = serializers.UUIDField(source="owner_id")
    session_id = SessionIdField(help_text="The session that it was archived in, even if that is gone.")
    title = serializers.CharField(source="conversation.title", allow_blank=True)
    profile = serializers.UUIDField(
        source="conversation.profile_id",
        allow_null=True,
        help_text="Null if it is gone: restore with another.",
    )
    status = serializers.ChoiceField(Archive.Status.choices)
    progress = serializers.FloatField(help_text="From 0 to 1, while it is pending or restoring.")
    error = serializers.SerializerMethodField(help_text="Why the latest move failed.")
    message_count = serializers.IntegerField()
    size = serializers.IntegerField(help_text="The file's bytes.")
    sha256 = serializers.CharField(allow_blank=True)
    reason = serializers.SerializerMethodField(help_text="The policy that moved it, if one did.")
    last_message_at = serializers.DateTimeField(source="conversation.updated_at")
    created_at = serializers.DateTimeField()
    stored_at = serializers.DateTimeField(allow_null=True)

    def get_reason(self, archive: Archive) -> str:
        """An admin's reason is for the audit log alone."""
        return archive.reason if archive.who == POLICY else ""

    @extend_schema_field(TurnErrorSerializer(allow_null=True))
    def get_error(self, archive: Archive) -> dict[str, str] | None:
        return {"code": archive.error_code, "message": archive.error_message} if archive.error_code else None


class ArchiveFilter(serializers.Serializer[Any]):
    title = serializers.CharField(
        required=False, max_length=400, help_text="Words that the title contains, in any letter case."
    )
    status = ChoiceField(Archive.Status.choices, required=False)
    conversation = serializers.UUIDField(required=False)
    session_id = SessionIdField(help_text="Also finds those that the session's share opens to you.")


class ArchiveSearchQuery(serializers.Serializer[Any]):
    q = serializers.CharField(help_text="Words that must all be in one message, file or other text.")
    cursor = serializers.UUIDField(required=False)
    page_size = serializers.IntegerField(required=False, min_value=1)


class ArchiveMatchSerializer(serializers.Serializer[Match]):
    archive = serializers.UUIDField(source="archive.id")
    conversation = serializers.UUIDField(source="archive.conversation_id")
    title = serializers.CharField(source="archive.conversation.title", allow_blank=True)
    kind = serializers.CharField(
        allow_blank=True,
        help_text="`message`, `attachment`, `conversation`, `summary`, `rule` or `tool_call`.",
    )
    name = serializers.CharField(allow_blank=True, help_text="Of a file or a tool.")
    message = serializers.UUIDField(source="message_id", allow_null=True)
    seq = serializers.IntegerField(allow_null=True)
    on_path = serializers.BooleanField(help_text="False for a version that is not on the path to the head.")
    created_at = serializers.DateTimeField()
    snippet = serializers.CharField(allow_blank=True)
    matches = spans()
    error = serializers.CharField(allow_blank=True, help_text="Why this archive could not be searched.")


class ArchiveSearchSerializer(serializers.Serializer[Any]):
    results = ArchiveMatchSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="Follow it even after a page with no results.")
    searched = serializers.IntegerField(help_text="How many archives this request read.")
    remaining = serializers.IntegerField()


class ProfileChoice(serializers.Serializer[Any]):
    profile = serializers.UUIDField(source="profile_id", required=False, allow_null=True)


class RecoveredSerializer(ConversationSerializer):
    message_count = serializers.SerializerMethodField()
    notices = serializers.SerializerMethodField(help_text="What was dropped or replaced on the way.")

    def get_message_count(self, conversation: Conversation) -> int:
        return int(self.context["messages"])

    def get_notices(self, conversation: Conversation) -> list[str]:
        return list(self.context["notices"])
