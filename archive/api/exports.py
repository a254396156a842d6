"""The REST routes for exports."""

from typing import IO, Any

from django.http import FileResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from archive.exports.bundle import export_everything
from archive.exports.single import export_conversation
from chat.api.base import ChatViewSet
from profiles import storage
from profiles.api.base import ChoiceField

FORMATS = {"markdown": ("md", "text/markdown; charset=utf-8"), "json": ("json", "application/json")}


class FormatQuery(serializers.Serializer[Any]):
    format = ChoiceField(list(FORMATS), default="markdown")


class WhoseQuery(serializers.Serializer[Any]):
    of = ChoiceField(["me", "tenant"], default="me")
    reason = serializers.CharField(max_length=2000, default="", help_text="Needed for a tenant's export.")


def download(file: IO[bytes], name: str, media_type: str) -> FileResponse:
    response = FileResponse(file, as_attachment=True, filename=name, content_type=media_type)
    response.block_size = storage.PIECE
    return response


class ConversationExport(ChatViewSet):
    @extend_schema(
        parameters=[FormatQuery],
        responses={(200, "text/markdown"): OpenApiTypes.STR, (200, "application/json"): OpenApiTypes.OBJECT},
    )
    @action(detail=True)
    def export(self, request: Request, id: str) -> FileResponse:
        """As Markdown, the path to the head. As JSON, all of it, in a form that can be imported."""
        format = self.parse_query(FormatQuery)["format"]
        conversation, file = export_conversation(
            actor=self.actor, conversation_id=self.object_id, format=format
        )
        ending, media_type = FORMATS[format]
        name = slugify(conversation.title, allow_unicode=True)[:60] or str(conversation.id)
        return download(file, f"{name}.{ending}", media_type)


class ExportViewSet(ChatViewSet):
    @extend_schema(parameters=[WhoseQuery], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def export(self, request: Request) -> StreamingHttpResponse:
        """Conversations, archives, projects and prompts: one's own or, for an admin, the tenant's."""
        asked = self.parse_query(WhoseQuery)
        pieces = export_everything(
            actor=self.actor, of_tenant=asked["of"] == "tenant", reason=asked["reason"]
        )
        disposition = str(content_disposition_header(True, f"xsession-{timezone.now():%Y-%m-%d}.zip"))
        return StreamingHttpResponse(
            pieces, content_type="application/zip", headers={"Content-Disposition": disposition}
        )
