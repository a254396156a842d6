from typing import Any
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.attachments import file_in, text_page
from chat.api.base import UPLOAD, AnyAccept, ChatViewSet
from chat.api.serializers.files import FileTextQuerySerializer, FileTextSerializer
from chat.models import ProjectFile
from chat.projects import files as project_files
from chat.projects.access import Right, access_project
from profiles import storage
from profiles.api.base import UUID_PATTERN, ChoiceField

FILE = OpenApiParameter("file", OpenApiTypes.UUID, "path")
PATH = f"files/(?P<file>{UUID_PATTERN})"


class ProjectFileSerializer(serializers.Serializer[ProjectFile]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    status = serializers.ChoiceField(ProjectFile.Status.choices)
    error = serializers.CharField(allow_blank=True, help_text="Why it could not be read.")
    characters = serializers.IntegerField(help_text="0 until it is ready.")
    warnings = serializers.ListField(child=serializers.CharField(), help_text="What was not read from it.")
    uploader = serializers.UUIDField(source="uploader_id", allow_null=True)
    created_at = serializers.DateTimeField()


class FileFilterSerializer(serializers.Serializer[Any]):
    status = ChoiceField(ProjectFile.Status.choices, required=False)
    name = serializers.CharField(required=False, help_text="A part of the name.")


class UploadQuerySerializer(serializers.Serializer[Any]):
    wait = serializers.BooleanField(
        default=True, help_text="False leaves even a small file to be read later."
    )
    replaces = serializers.UUIDField(required=False, help_text="A file to remove once this one is read.")


class ProjectFileRoutes(ChatViewSet):
    def _file(self, file: str) -> ProjectFile:
        return project_files.access_file(actor=self.actor, project_id=self.object_id, file_id=UUID(file))

    @extend_schema(responses=ProjectFileSerializer(many=True), parameters=[FileFilterSerializer])
    @action(detail=True, parser_classes=[parsers.MultiPartParser])
    def files(self, request: Request, id: str) -> Response:
        found = project_files.files_of(access_project(actor=self.actor, project_id=self.object_id))
        asked = self.parse_query(FileFilterSerializer)
        if "status" in asked:
            found = found.filter(status=asked["status"])
        if "name" in asked:
            found = found.filter(name__icontains=asked["name"])
        return self.page(found, ProjectFileSerializer, ordering="-created_at")

    @extend_schema(
        request={"multipart/form-data": UPLOAD},
        responses={201: ProjectFileSerializer},
        parameters=[UploadQuerySerializer],
    )
    @files.mapping.post
    def add_file(self, request: Request, id: str) -> Response:
        """Stores a document. A large or slow one is read later. Once read, it replaces a file of its name."""
        project = access_project(actor=self.actor, project_id=self.object_id, to=Right.EDIT)
        options = self.parse_query(UploadQuerySerializer)
        file = project_files.add_file(actor=self.actor, project_id=project.id, **file_in(self), **options)
        return Response(ProjectFileSerializer(file).data, status=201)

    @extend_schema(responses=ProjectFileSerializer, parameters=[FILE])
    @action(detail=True, url_path=PATH)
    def file(self, request: Request, id: str, file: str) -> Response:
        return Response(ProjectFileSerializer(self._file(file)).data)

    @extend_schema(responses={204: None}, parameters=[FILE])
    @file.mapping.delete
    def remove_file(self, request: Request, id: str, file: str) -> Response:
        project_files.remove_file(actor=self.actor, project_id=self.object_id, file_id=UUID(file))
        return Response(status=204)

    @extend_schema(responses=FileTextSerializer, parameters=[FILE, FileTextQuerySerializer])
    @action(detail=True, url_path=f"{PATH}/text")
    def file_text(self, request: Request, id: str, file: str) -> Response:
        """The text that was read from a file, 100,000 characters at a time."""
        return text_page(self, project_files.require_text(self._file(file)))

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY}, parameters=[FILE])
    @action(detail=True, url_path=f"{PATH}/original", content_negotiation_class=AnyAccept)
    def file_original(self, request: Request, id: str, file: str) -> FileResponse:
        """The file as it was uploaded, as a download."""
        name, content = project_files.open_original(self._file(file))
        response = FileResponse(
            content,
            as_attachment=True,
            filename=name,
            content_type="application/octet-stream",
            headers={"Content-Security-Policy": "sandbox; default-src 'none'"},
        )
        response.block_size = storage.PIECE
        return response
