from typing import Any
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import parsers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import UPLOAD, AnyAccept, ChatViewSet
from chat.api.serializers.files import (
    AttachmentCheckSerializer,
    FileTextQuerySerializer,
    FileTextSerializer,
    PendingAttachmentSerializer,
)
from chat.context import snapshot
from chat.context.budgets import budget_of
from chat.conversations.access import writable_conversation
from chat.files import attachments, blobs, extraction, for_model
from chat.models import Attachment, Conversation
from chat.tools.results import IMAGE_TYPES
from profiles import storage
from profiles.api.base import UUID_PATTERN
from profiles.tenants.scopes import Scope

KEY = OpenApiParameter("key", OpenApiTypes.UUID, "path")
TEXT_PAGE = 100_000


def file_in(view: ChatViewSet) -> dict[str, Any]:
    file = view.uploaded_file()
    return {"name": file.name, "file": file}


def text_page(view: ChatViewSet, file: for_model.Document) -> Response:
    start = view.parse_query(FileTextQuerySerializer)["offset"]
    end = min(start + TEXT_PAGE, file.characters)
    text = blobs.read_text_start(file.extracted, file.name, end)[start:]
    page = {"text": text, "next_offset": end if end < file.characters else None, "warnings": file.warnings}
    return Response(FileTextSerializer(page).data)


def _pending(conversation: Conversation, files: list[Attachment]) -> list[dict[str, Any]]:
    profile = snapshot.current_profile(conversation)
    found = for_model.warnings_before_sending(files, profile, budget_of(conversation, profile))
    return [
        attachments.listed(file) | {"warnings": warnings} for file, warnings in zip(files, found, strict=True)
    ]


class AttachmentRoutes(ChatViewSet):
    @extend_schema(request={"multipart/form-data": UPLOAD}, responses={201: PendingAttachmentSerializer})
    @action(detail=True, methods=["post"], parser_classes=[parsers.MultiPartParser])
    def attachments(self, request: Request, id: str) -> Response:
        """Stores a file. Give its id in the `attachments` of the next turn."""
        self.actor.require(Scope.CONVERSATIONS_READ)
        conversation = writable_conversation(actor=self.actor, conversation_id=self.object_id)
        stored = attachments.upload(actor=self.actor, conversation_id=conversation.id, **file_in(self))
        return Response(PendingAttachmentSerializer(_pending(conversation, [stored])[0]).data, status=201)

    @extend_schema(
        request={"multipart/form-data": UPLOAD},
        responses=FileTextSerializer,
        parameters=[FileTextQuerySerializer],
    )
    @action(detail=False, methods=["post"], url_path="read-file", parser_classes=[parsers.MultiPartParser])
    def read_file(self, request: Request) -> Response:
        """The text that would be read from a file, 100,000 characters at a time. It stores nothing."""
        start = self.parse_query(FileTextQuerySerializer)["offset"]
        found, end = extraction.extract(**file_in(self)), start + TEXT_PAGE
        text = found.text if found.kind == Attachment.Kind.DOCUMENT else ""
        page = {
            "text": text[start:end],
            "next_offset": end if end < len(text) else None,
            "warnings": found.warnings,
        }
        return Response(FileTextSerializer(page).data)

    @extend_schema(request=AttachmentCheckSerializer, responses=PendingAttachmentSerializer(many=True))
    @action(
        detail=True, methods=["post"], url_path="attachments/check", pagination_class=None, filter_backends=[]
    )
    def check_attachments(self, request: Request, id: str) -> Response:
        """Says what the model would not get of these files in one message. It changes nothing."""
        self.actor.require(Scope.CONVERSATIONS_READ)
        conversation = writable_conversation(actor=self.actor, conversation_id=self.object_id)
        files = attachments.named(conversation, self.parse(AttachmentCheckSerializer)["attachments"])
        return Response(PendingAttachmentSerializer(_pending(conversation, files), many=True).data)

    @extend_schema(responses=FileTextSerializer, parameters=[KEY, FileTextQuerySerializer])
    @action(detail=True, url_path=f"attachments/(?P<key>{UUID_PATTERN})/text")
    def attachment_text(self, request: Request, id: str, key: str) -> Response:
        """The text that was read from a file, 100,000 characters at a time."""
        file = attachments.access_attachment(actor=self.actor, conversation_id=self.object_id, key=UUID(key))
        return text_page(self, file)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY}, parameters=[KEY])
    @action(detail=True, url_path=f"attachments/(?P<key>{UUID_PATTERN})", content_negotiation_class=AnyAccept)
    def attachment(self, request: Request, id: str, key: str) -> FileResponse:
        """The file as it was uploaded. Only a picture is shown in a browser; anything else is a download."""
        file = attachments.access_attachment(actor=self.actor, conversation_id=self.object_id, key=UUID(key))
        # Checked here too, since an imported file may claim any type.
        picture = file.kind == Attachment.Kind.IMAGE and file.media_type in IMAGE_TYPES
        response = FileResponse(
            attachments.open_original(file),
            as_attachment=not picture,
            filename=extraction.tidy_name(file.name),
            content_type=file.media_type if picture else "application/octet-stream",
            headers={"Content-Security-Policy": "sandbox; default-src 'none'"},
        )
        response.block_size = storage.PIECE
        return response

    @extend_schema(responses={204: None}, parameters=[KEY])
    @attachment.mapping.delete
    def discard_attachment(self, request: Request, id: str, key: str) -> Response:
        """Removes a file that has not been sent."""
        attachments.discard(actor=self.actor, conversation_id=self.object_id, key=UUID(key))
        return Response(status=204)
