from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.api.project_files import ProjectFileRoutes
from chat.api.serializers.fields import TextField
from chat.api.shares import SHARE, NewShareSerializer, ShareSerializer
from chat.models import Project, Prompt
from chat.projects import projects, prompts
from chat.projects.access import Right, projects_of, with_file_counts
from profiles.api.base import UUID_PATTERN
from profiles.api.groups import GroupsField
from profiles.tenants.errors import not_found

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
    profile = serializers.UUIDField(
        source="profile_id", allow_null=True, required=False, help_text="The model of a new conversation."
    )
    tool_servers = serializers.ListField(
        child=serializers.UUIDField(), max_length=20, required=False, help_text="Those of a new conversation."
    )
    owner = serializers.UUIDField(source="owner_id", read_only=True)
    access = serializers.ChoiceField(Right.choices, read_only=True, help_text="What the caller may do.")
    files_ready = serializers.IntegerField(read_only=True)
    files_reading = serializers.IntegerField(read_only=True)
    files_failed = serializers.IntegerField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)

    def validate_tool_servers(self, ids: list[UUID]) -> list[str]:
        return list(dict.fromkeys(map(str, ids)))


class ProjectViewSet(mixins.ListModelMixin, ProjectFileRoutes):
    serializer_class = ProjectSerializer
    queryset = Project.objects.none()

    def get_queryset(self) -> QuerySet[Project]:
        return with_file_counts(projects_of(self.actor))

    def _shown(self, project_id: UUID, status: int = 200) -> Response:
        for project in self.get_queryset().filter(pk=project_id):
            return Response(ProjectSerializer(project).data, status=status)
        raise not_found("project")

    def create(self, request: Request) -> Response:
        values = self.parse(ProjectSerializer)
        return self._shown(projects.save_project(actor=self.actor, project_id=None, values=values).id, 201)

    def retrieve(self, request: Request, id: str) -> Response:
        return self._shown(self.object_id)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(ProjectSerializer, partial=True)
        projects.save_project(actor=self.actor, project_id=self.object_id, values=changes)
        return self._shown(self.object_id)

    def destroy(self, request: Request, id: str) -> Response:
        """Its conversations are kept."""
        projects.delete_project(actor=self.actor, project_id=self.object_id)
        return Response(status=204)

    @extend_schema(responses=ShareSerializer(many=True))
    @action(detail=True)
    def shares(self, request: Request, id: str) -> Response:
        found = projects.shares_of_project(actor=self.actor, project_id=self.object_id)
        return self.page(found, ShareSerializer, ordering="-created_at")

    @extend_schema(request=NewShareSerializer, responses={201: ShareSerializer})
    @shares.mapping.post
    def share(self, request: Request, id: str) -> Response:
        """Lets a member, a group or the tenant use it (`read`) or edit it too (`write`)."""
        made = projects.share_project(
            actor=self.actor, project_id=self.object_id, **self.parse(NewShareSerializer)
        )
        return Response(ShareSerializer(made).data, status=201)

    @extend_schema(responses={204: None}, parameters=[SHARE])
    @action(detail=True, methods=["delete"], url_path=f"shares/(?P<share>{UUID_PATTERN})")
    def unshare(self, request: Request, id: str, share: str) -> Response:
        projects.unshare_project(actor=self.actor, project_id=self.object_id, share_id=UUID(share))
        return Response(status=204)


class PromptSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=200)
    text = serializers.CharField(max_length=LONGEST_PROMPT, trim_whitespace=False)
    shared = serializers.BooleanField(required=False)
    groups = GroupsField(help_text="The groups that may use it.")
    owner = serializers.UUIDField(source="owner_id", read_only=True)
    editable = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField(read_only=True)

    def get_editable(self, prompt: Prompt) -> bool:
        return prompts.may_edit(self.context["view"].actor, prompt)


class PromptViewSet(mixins.ListModelMixin, ChatViewSet):
    serializer_class = PromptSerializer
    queryset = Prompt.objects.none()

    def get_queryset(self) -> QuerySet[Prompt]:
        return prompts.usable_prompts(self.actor).prefetch_related("groups")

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
