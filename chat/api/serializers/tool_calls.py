"""A call as REST and the websocket show it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from chat.models import ToolRun
from chat.sessions.issued import session_in
from chat.tools import results
from chat.tools.arguments import parse_arguments

LONGEST_PREVIEW = 16_000


class ToolImageSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()
    mime_type = serializers.CharField()


class PreviewSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True)
    truncated = serializers.BooleanField(help_text="The whole is at `tool-calls/{id}/result/`.")
    images = ToolImageSerializer(many=True)


class ToolRunSerializer(serializers.Serializer[ToolRun]):
    id = serializers.UUIDField()
    conversation = serializers.UUIDField(source="conversation_id")
    turn = serializers.UUIDField(source="turn_id", allow_null=True)
    message = serializers.UUIDField(
        source="message_id",
        allow_null=True,
        help_text="The answer that made the call; null for an app's call.",
    )
    position = serializers.IntegerField(help_text="Its index in that answer's `tool_calls`.")
    result_message = serializers.UUIDField(source="result_message_id", allow_null=True)
    server = serializers.UUIDField(source="server_id", allow_null=True, help_text="Null for a built-in tool.")
    server_name = serializers.CharField(allow_blank=True)
    name = serializers.CharField()
    arguments = serializers.SerializerMethodField(help_text="As they are sent.")
    status = serializers.ChoiceField(ToolRun.Status.choices)
    result = serializers.SerializerMethodField()
    app_uri = serializers.SerializerMethodField(help_text="The tool's `ui://` resource.")
    session_id = serializers.SerializerMethodField(help_text="The session that `session_manage` returned.")
    started_by = serializers.UUIDField(allow_null=True, help_text="The member whom it runs as.")
    decided_by = serializers.UUIDField(allow_null=True, help_text="The member who approved or denied it.")
    duration_ms = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)

    def get_arguments(self, run: ToolRun) -> dict[str, Any]:
        return parse_arguments(run.arguments) or {}

    @extend_schema_field(PreviewSerializer(allow_null=True))
    def get_result(self, run: ToolRun) -> dict[str, Any] | None:
        if not run.result:
            return None
        text = results.text_of(run.result)
        images = [
            {"url": f"/api/v1/tool-calls/{run.id}/images/{index}/", "mime_type": image["mimeType"]}
            for index, image in enumerate(results.images_of(run.result))
        ]
        return {"text": text[:LONGEST_PREVIEW], "truncated": len(text) > LONGEST_PREVIEW, "images": images}

    def get_app_uri(self, run: ToolRun) -> str | None:
        return run.app_uri or None

    def get_session_id(self, run: ToolRun) -> str | None:
        return session_in(run)

    def get_duration_ms(self, run: ToolRun) -> int | None:
        if not (run.started_at and run.ended_at) or run.status == ToolRun.Status.UNKNOWN:
            return None
        return round((run.ended_at - run.started_at).total_seconds() * 1000)


class ListedToolRunSerializer(ToolRunSerializer):
    conversation_title = serializers.CharField(source="conversation.title", allow_blank=True)


class DecisionSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(
        max_length=2000, allow_blank=True, required=False, help_text="For a denial. The model reads it."
    )


class DecisionFrameSerializer(DecisionSerializer):
    call = serializers.UUIDField(source="run_id", required=False, allow_null=True)
