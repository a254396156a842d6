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
from chat.api.serializers.conversations import AttachmentSerializer
from chat.conversations.access import access_active_conversation
from chat.files import attachments, extraction
from chat.models import Attachment
from chat.tools.results import IMAGE_TYPES
from profiles import storage

KEY = OpenApiParameter("key", OpenApiTypes.UUID, "path")
UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def file_in(view: ChatViewSet) -> dict[str, Any]:
    file = view.uploaded_file()
    return {"name": file.name, "file": file}


class AttachmentRoutes(ChatViewSet):
    @extend_schema(request={"multipart/form-data": UPLOAD}, responses={201: AttachmentSerializer})
    @action(detail=True, methods=["post"], parser_classes=[parsers.MultiPartParser])
    def attachments(self, request: Request, id: str) -> Response:
        """Stores a file. Give its id in the `attachments` of the next turn."""
        conversation = access_active_conversation(actor=self.actor, conversation_id=self.object_id)
        stored = attachments.upload(actor=self.actor, conversation_id=conversation.id, **file_in(self))
        return Response(AttachmentSerializer(attachments.listed(stored)).data, status=201)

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
