"""The shapes that REST and the websocket share."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from chat.api.serializers.fields import SessionIdField, TextField
from chat.api.serializers.sources import AnswerSourceSerializer
from chat.conversations.access import viewer_may_write
from chat.models import Attachment, Conversation, Message, Turn
from chat.tools.arguments import parse_arguments
from profiles.api.base import ChoiceField


class TurnErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()


class NoticeSerializer(TurnErrorSerializer):
    pass


class UsageSerializer(serializers.Serializer[Turn]):
    prompt_tokens = serializers.IntegerField()
    completion_tokens = serializers.IntegerField()
    cached_tokens = serializers.IntegerField(
        help_text="Of the prompt's, those read from the provider's cache."
    )
    cache_write_tokens = serializers.IntegerField(help_text="Of the prompt's, those written to that cache.")
    reasoning_tokens = serializers.IntegerField(help_text="Of the completion's, those spent on reasoning.")


class TurnSerializer(serializers.Serializer[Turn]):
    id = serializers.UUIDField()
    conversation = serializers.UUIDField(source="conversation_id")
    profile = serializers.UUIDField(source="profile_id", allow_null=True)
    started_by = serializers.UUIDField(source="principal_id", help_text="The member whom it is metered to.")
    status = serializers.ChoiceField(Turn.Status.choices)
    finish_reason = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField()
    usage = UsageSerializer(source="*")
    usage_estimated = serializers.BooleanField(help_text="The provider reported no usage for some call.")
    previous_head = serializers.UUIDField(
        source="previous_head_id",
        allow_null=True,
        help_text="Of a regenerate: the head before it. Once it has ended, set only if it wrote nothing.",
    )
    notices = NoticeSerializer(many=True, help_text="What the user should know, such as messages left out.")
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)

    def get_finish_reason(self, turn: Turn) -> str | None:
        return turn.finish_reason or None

    @extend_schema_field(TurnErrorSerializer(allow_null=True))
    def get_error(self, turn: Turn) -> dict[str, str] | None:
        return {"code": turn.error_code, "message": turn.error_message} if turn.error_code else None


class ToolCallSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    arguments = serializers.SerializerMethodField(help_text="Empty where the model wrote no valid object.")

    def get_arguments(self, call: dict[str, Any]) -> dict[str, Any]:
        return parse_arguments(call["arguments"]) or {}


class AttachmentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="The file is at `conversations/{id}/attachments/{this}/`.")
    name = serializers.CharField()
    kind = serializers.ChoiceField(Attachment.Kind.choices)
    media_type = serializers.CharField()
    size = serializers.IntegerField()
    characters = serializers.IntegerField(help_text="Of a document's text.")


class MessageSerializer(serializers.Serializer[Message]):
    id = serializers.UUIDField()
    seq = serializers.IntegerField()
    turn = serializers.UUIDField(source="turn_id", allow_null=True)
    role = serializers.ChoiceField(Message.Role.choices)
    author = serializers.UUIDField(
        source="author_id", allow_null=True, help_text="Null for a model or a tool."
    )
    author_name = serializers.CharField(
        allow_blank=True, help_text="As the model is told it. Blank for the conversation's owner."
    )
    content = serializers.CharField(allow_blank=True)
    reasoning = serializers.CharField(allow_blank=True)
    profile = serializers.UUIDField(source="profile_id", allow_null=True)
    model = serializers.CharField(allow_blank=True)
    tool_calls = ToolCallSerializer(many=True)
    tool_call_id = serializers.SerializerMethodField()
    attachments = AttachmentSerializer(many=True)
    sources = AnswerSourceSerializer(
        source="shown_sources", many=True, help_text="What its request was given."
    )
    partial = serializers.BooleanField()  # type: ignore[assignment]
    pinned = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    parent = serializers.UUIDField(source="parent_id", allow_null=True)  # type: ignore[assignment]

    def get_tool_call_id(self, message: Message) -> str | None:
        return message.tool_call_id or None


class ConversationSerializer(serializers.Serializer[Conversation]):
    id = serializers.UUIDField(read_only=True)
    title = serializers.CharField(max_length=200, allow_blank=True, required=False)
    profile = serializers.UUIDField(
        source="profile_id", allow_null=True, required=False, help_text="By default, the tenant's default."
    )
    system_prompt = TextField(allow_blank=True, required=False)
    session_id = SessionIdField(help_text="The logical session. An unknown id is registered; null detaches.")
    tool_servers = serializers.ListField(child=serializers.UUIDField(), max_length=20, required=False)
    session_tools = serializers.BooleanField(required=False, help_text="Offer the tools that `/mcp` serves.")
    project = serializers.UUIDField(source="project_id", allow_null=True, required=False)
    pinned = serializers.BooleanField(required=False)
    memory = ChoiceField(
        Conversation.Memory.choices, required=False, help_text="What each turn's recall searches."
    )
    recallable = serializers.BooleanField(
        required=False, help_text="False keeps it out of other chats' recall."
    )
    find_rules = serializers.BooleanField(
        required=False, help_text="Look for standing rules in its messages."
    )
    reasoning_effort = serializers.CharField(
        max_length=32, required=False, allow_blank=True, help_text="Blank for the profile's own."
    )
    owner = serializers.UUIDField(source="owner_id", read_only=True)
    writable = serializers.SerializerMethodField(help_text="The caller is its owner, or one of its writers.")
    several_authors = serializers.BooleanField(read_only=True)
    offered_to = serializers.UUIDField(source="offered_to_id", read_only=True, allow_null=True)
    head = serializers.UUIDField(source="head_id", read_only=True, allow_null=True)
    status = serializers.ChoiceField(Conversation.Status.choices, read_only=True)
    last_turn = TurnSerializer(read_only=True, allow_null=True)
    event_seq = serializers.IntegerField(
        source="last_event", read_only=True, help_text="Pass it as `after` to the websocket."
    )
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)

    def get_writable(self, conversation: Conversation) -> bool:
        return viewer_may_write(conversation)

    def validate_reasoning_effort(self, effort: str) -> str:
        return effort.lower()[:32]

    def validate_tool_servers(self, ids: list[Any]) -> list[str]:
        return list(dict.fromkeys(map(str, ids)))


class NewTurnSerializer(serializers.Serializer[Any]):
    content = TextField(allow_blank=True, help_text="It may be blank beside an attachment.")
    attachments = serializers.ListField(child=serializers.UUIDField(), max_length=20, required=False)
    profile = serializers.UUIDField(
        source="profile_id",
        required=False,
        allow_null=True,
        help_text="Another model, for this answer alone.",
    )


TURN, MESSAGE = TurnSerializer(), MessageSerializer()
"""Made once, since a new serializer copies all of its fields."""
