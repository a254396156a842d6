from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from archive.imports import services
from archive.models import Import
from chat.api.base import UPLOAD, ChatViewSet


class ImportProblemSerializer(serializers.Serializer[Any]):
    conversation = serializers.CharField(
        allow_null=True, help_text="Its title; null for the file as a whole."
    )
    message = serializers.CharField()


class ImportSerializer(serializers.Serializer[Import]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Import.Status.choices)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    imported = serializers.IntegerField()
    skipped = serializers.IntegerField(help_text="Those that were here already, and those with a problem.")
    problems = ImportProblemSerializer(many=True, help_text="The first 200.")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class ImportViewSet(mixins.ListModelMixin, ChatViewSet):
    serializer_class = ImportSerializer
    queryset = Import.objects.none()
    parser_classes = [parsers.MultiPartParser]

    def get_queryset(self) -> QuerySet[Import]:
        return services.own_imports(self.actor)

    @extend_schema(request={"multipart/form-data": UPLOAD}, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Takes an export of ChatGPT, Claude, LibreChat, Open WebUI or xsession, known by its content."""
        upload = self.uploaded_file()
        job = services.start_import(actor=self.actor, name=str(upload.name), file=upload)
        return Response(ImportSerializer(job).data, status=202)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(
            ImportSerializer(services.access_import(actor=self.actor, import_id=self.object_id)).data
        )
