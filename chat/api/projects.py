from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.attachments import UUID_PATTERN, file_in, text_page
from chat.api.base import UPLOAD, ChatViewSet
from chat.api.serializers.fields import TextField
from chat.api.serializers.files import FileTextQuerySerializer, FileTextSerializer
from chat.models import Project, ProjectFile, Prompt
from chat.projects import projects, prompts

LONGEST_PROMPT = 100_000


class ProjectSerializer(serializers.Serializer[Project]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=200)
    system_prompt = TextField(allow_blank=True, required=False)
    rules = serializers.ListField(
        child=serializers.CharField(
            max_length=2000, error_messages={"max_length": "One has over 2,000 characters."}
        ),
        max_length=200,
        required=False,
        help_text="Standing rules.",
    )
    created_at = serializers.DateTimeField(read_only=True)


class ProjectFileSerializer(serializers.Serializer[ProjectFile]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    characters = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField(), help_text="What was not read from it.")
    created_at = serializers.DateTimeField()


class ProjectViewSet(mixins.ListModelMixin, ChatViewSet):
    serializer_class = ProjectSerializer
    queryset = Project.objects.none()

    def get_queryset(self) -> QuerySet[Project]:
        return projects.own_projects(self.actor)

    def project(self, *, to_edit: bool = False) -> Project:
        return projects.access_project(actor=self.actor, project_id=self.object_id, to_edit=to_edit)

    def create(self, request: Request) -> Response:
        project = projects.save_project(
            actor=self.actor, project_id=None, values=self.parse(ProjectSerializer)
        )
        return Response(ProjectSerializer(project).data, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(ProjectSerializer(self.project()).data)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(ProjectSerializer, partial=True)
        project = projects.save_project(actor=self.actor, project_id=self.object_id, values=changes)
        return Response(ProjectSerializer(project).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Its conversations are kept."""
        projects.delete_project(actor=self.actor, project_id=self.object_id)
        return Response(status=204)

    @extend_schema(responses=ProjectFileSerializer(many=True))
    @action(detail=True, parser_classes=[parsers.MultiPartParser])
    def files(self, request: Request, id: str) -> Response:
        return self.page(projects.files_of(self.project()), ProjectFileSerializer, ordering="-created_at")

    @extend_schema(request={"multipart/form-data": UPLOAD}, responses={201: ProjectFileSerializer})
    @files.mapping.post
    def add_file(self, request: Request, id: str) -> Response:
        """Stores a document. It replaces a file of the same name."""
        file = projects.add_file(actor=self.actor, project_id=self.project(to_edit=True).id, **file_in(self))
        return Response(ProjectFileSerializer(file).data, status=201)

    @extend_schema(responses={204: None}, parameters=[OpenApiParameter("file", OpenApiTypes.UUID, "path")])
    @action(detail=True, methods=["delete"], url_path=f"files/(?P<file>{UUID_PATTERN})")
    def file(self, request: Request, id: str, file: str) -> Response:
        projects.remove_file(actor=self.actor, project_id=self.object_id, file_id=UUID(file))
        return Response(status=204)

    @extend_schema(
        responses=FileTextSerializer,
        parameters=[OpenApiParameter("file", OpenApiTypes.UUID, "path"), FileTextQuerySerializer],
    )
    @action(detail=True, url_path=f"files/(?P<file>{UUID_PATTERN})/text")
    def file_text(self, request: Request, id: str, file: str) -> Response:
        """The text that was read from a file, 100,000 characters at a time."""
        return text_page(
            self, projects.access_file(actor=self.actor, project_id=self.object_id, file_id=UUID(file))
        )


class PromptSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=200)
    text = serializers.CharField(max_length=LONGEST_PROMPT, trim_whitespace=False)
    shared = serializers.BooleanField(required=False)
    owner = serializers.UUIDField(source="owner_id", read_only=True)
    editable = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField(read_only=True)

    def get_editable(self, prompt: Prompt) -> bool:
        return prompts.may_edit(self.context["view"].actor, prompt)


class PromptViewSet(mixins.ListModelMixin, ChatViewSet):
    serializer_class = PromptSerializer
    queryset = Prompt.objects.none()

    def get_queryset(self) -> QuerySet[Prompt]:
        return prompts.usable_prompts(self.actor)

    def create(self, request: Request) -> Response:
        prompt = prompts.save_prompt(actor=self.actor, prompt_id=None, values=self.parse(PromptSerializer))
        return Response(self.get_serializer(prompt).data, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(
            self.get_serializer(prompts.access_prompt(actor=self.actor, prompt_id=self.object_id)).data
        )

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(PromptSerializer, partial=True)
        prompt = prompts.save_prompt(actor=self.actor, prompt_id=self.object_id, values=changes)
        return Response(self.get_serializer(prompt).data)

    def destroy(self, request: Request, id: str) -> Response:
        prompts.delete_prompt(actor=self.actor, prompt_id=self.object_id)
        return Response(status=204)
