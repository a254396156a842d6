from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.imports import services
from archive.models import Import, Omission
from chat.api.base import UPLOAD, ChatViewSet
from profiles.api.base import ChoiceField


class ImportProblemSerializer(serializers.Serializer[Any]):
    conversation = serializers.CharField(
        allow_null=True, help_text="Its title; null for the file as a whole."
    )
    message = serializers.CharField()


class OmissionSerializer(serializers.Serializer[Omission]):
    kind = serializers.ChoiceField(Omission.Kind.choices)
    name = serializers.CharField()
    within = serializers.CharField(
        allow_blank=True, help_text="The title of the conversation, project or session that lacks it."
    )
    conversation = serializers.UUIDField(source="conversation_id", allow_null=True)


class OmissionFilter(serializers.Serializer[Any]):
    kind = ChoiceField(Omission.Kind.choices, required=False)


class OmittedSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Omission.Kind.choices)
    description = serializers.CharField()
    count = serializers.IntegerField()
    first = OmissionSerializer(many=True, help_text="Up to ten. `omissions/` lists all.")


class ArrivedSerializer(serializers.Serializer[Any]):
    messages = serializers.IntegerField()
    pictures = serializers.IntegerField()
    files = serializers.IntegerField(help_text="Of messages and of projects.")
    projects = serializers.IntegerField()
    prompts = serializers.IntegerField()
    personal_rules = serializers.IntegerField()
    ratings = serializers.IntegerField()
    sessions = serializers.IntegerField()
    reports = serializers.IntegerField()

    def to_representation(self, instance: dict[str, int]) -> dict[str, int]:
        return {name: instance.get(name, 0) for name in self.get_fields()}


class ImportSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Import.Status.choices)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    imported = serializers.IntegerField(help_text="Conversations that are new, or were extended.")
    extended = serializers.IntegerField(help_text="Those of the imported that were here, and had grown.")
    skipped = serializers.IntegerField(help_text="Those that were here already, and those with a problem.")
    problems = ImportProblemSerializer(many=True, help_text="The first 200.")
    arrived = ArrivedSerializer()
    omitted = serializers.SerializerMethodField(help_text="What else did not arrive, by kind.")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(OmittedSerializer(many=True))
    def get_omitted(self, record: Import) -> Any:
        first = self.context.get("first_omissions", {}).get(record.id, ())
        kinds = [
            {
                "kind": kind,
                "description": kind.label,
                "count": record.omitted[kind],
                "first": [each for each in first if each.kind == kind],
            }
            for kind in Omission.Kind
            if kind in record.omitted
        ]
        return OmittedSerializer(kinds, many=True).data


class ImportViewSet(ChatViewSet):
    serializer_class = ImportSerializer
    queryset = Import.objects.none()
    parser_classes = [parsers.MultiPartParser]

    def get_queryset(self) -> QuerySet[Import]:
        return services.own_imports(self.actor)

    @extend_schema(request={"multipart/form-data": UPLOAD}, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Takes an export of ChatGPT, Claude, DeepSeek, LibreChat, Open WebUI or xsession."""
        upload = self.uploaded_file()
        job = services.start_import(actor=self.actor, name=str(upload.name), file=upload)
        return Response(ImportSerializer(job).data, status=202)

    def list(self, request: Request) -> Response:
        records = self.paginate_queryset(self.get_queryset()) or ()
        context = {"first_omissions": services.first_omissions(records)}
        return self.get_paginated_response(ImportSerializer(records, many=True, context=context).data)

    def retrieve(self, request: Request, id: str) -> Response:
        record = services.access_import(actor=self.actor, import_id=self.object_id)
        context = {"first_omissions": services.first_omissions([record])}
        return Response(ImportSerializer(record, context=context).data)

    @extend_schema(parameters=[OmissionFilter], responses=OmissionSerializer(many=True))
    @action(detail=True)
    def omissions(self, request: Request, id: str) -> Response:
        """Names everything in the file that did not arrive, but for its `problems`."""
        record = services.access_import(actor=self.actor, import_id=self.object_id)
        found = Omission.objects.filter(record=record, **self.parse_query(OmissionFilter))
        return self.page(found, OmissionSerializer, ordering="number")
