"""The REST routes for cases."""

from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.dateparse import parse_date
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.cases import services, signing
from archive.cases.entries import MODELS
from archive.cases.export import download
from archive.cases.models import Case, Hit
from chat.search.query import LONGEST
from profiles.api.base import ActorViewSet
from profiles.tenants.errors import not_found
from profiles.tenants.scopes import Scope

KINDS = f"One of {', '.join(f'`{kind}`' for kind in MODELS)}."
KEPT = "`changed` or `deleted` for a copy that a hold or a least age kept, and otherwise empty."


def spans() -> serializers.ListField:
    pair = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    return serializers.ListField(child=pair, help_text="The start and end of each match, in code points.")


class DayOrTimeField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        if isinstance(value, str):
            try:
                day: date | None = parse_date(value := value.strip())
            except ValueError:
                raise serializers.ValidationError("There is no such day.") from None
            if day or not value:
                return day
        return super().to_internal_value(value)


class CaseProblemSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    id = serializers.UUIDField()
    message = serializers.CharField()


class CaseSerializer(serializers.Serializer[Case]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=200)
    reason = serializers.CharField(max_length=2000, help_text="It goes into the audit log, for good.")
    members = serializers.ListField(
        child=serializers.UUIDField(), required=False, max_length=500, help_text="Empty for everyone."
    )
    query = serializers.CharField(
        required=False, allow_blank=True, max_length=LONGEST, help_text="As in `search/`. Empty for any text."
    )
    since = DayOrTimeField(required=False, allow_null=True, help_text="From this time, or this day in UTC.")
    until = DayOrTimeField(
        required=False, allow_null=True, help_text="Before this time, or through this day."
    )
    status = serializers.ChoiceField(Case.Status.choices, read_only=True)
    progress = serializers.FloatField(read_only=True, help_text="From 0 to 1.")
    searched = serializers.IntegerField(read_only=True, help_text="Conversations, projects and so on.")
    total = serializers.IntegerField(read_only=True)
    hit_count = serializers.IntegerField(read_only=True)
    problem_count = serializers.IntegerField(read_only=True)
    problems = CaseProblemSerializer(many=True, read_only=True, help_text="What was not searched in full.")
    signer = serializers.SerializerMethodField(help_text="The fingerprint of the key that signs its export.")
    opened_by = serializers.UUIDField(source="opened_by_id", read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    ended_at = serializers.DateTimeField(read_only=True, allow_null=True)

    def get_signer(self, case: Case) -> str:
        if "signer" not in self.context:
            self.context["signer"] = signing.fingerprint()
        return str(self.context["signer"])


class CaseHitSerializer(serializers.Serializer[Hit]):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    kind = serializers.CharField(help_text=KINDS)
    kept = serializers.CharField(allow_blank=True, help_text=KEPT)
    subject_kind = serializers.CharField(help_text="The kind of what the export holds whole for it.")
    subject = serializers.UUIDField(source="subject_id")
    owner = serializers.UUIDField(source="owner_id")
    author = serializers.UUIDField(source="author_id", allow_null=True)
    conversation = serializers.UUIDField(source="conversation_id", allow_null=True)
    title = serializers.CharField(source="conversation.title", default="", allow_blank=True)
    message = serializers.UUIDField(source="message_id", allow_null=True)
    seq = serializers.IntegerField(allow_null=True)
    role = serializers.CharField(allow_blank=True)
    on_path = serializers.BooleanField(help_text="False for a version that is not on the path to the head.")
    name = serializers.CharField(allow_blank=True, help_text="Of a file, project, prompt or tool.")
    snippet = serializers.CharField(allow_blank=True)
    matches = spans()
    created_at = serializers.DateTimeField(help_text="When the text was written.")


class CasePartSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    text = serializers.CharField(allow_blank=True)
    cut = serializers.BooleanField(help_text="It is longer than this. The export has all of it.")
    matches = spans()


class CaseEntrySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="entry.id")
    kind = serializers.CharField(source="entry.kind", help_text=KINDS)
    kept = serializers.CharField(source="entry.kept", allow_blank=True, help_text=KEPT)
    author = serializers.UUIDField(source="entry.author_id", allow_null=True)
    seq = serializers.IntegerField(source="entry.seq", allow_null=True)
    role = serializers.CharField(source="entry.role", allow_blank=True)
    on_path = serializers.BooleanField(source="entry.on_path")
    created_at = serializers.DateTimeField(source="entry.created_at")
    is_hit = serializers.BooleanField()
    parts = CasePartSerializer(many=True)


class CaseContextSerializer(serializers.Serializer[Any]):
    hit = CaseHitSerializer()
    entries = CaseEntrySerializer(many=True)
    earlier = serializers.IntegerField(
        allow_null=True, help_text="The `after` for the messages before these."
    )
    later = serializers.IntegerField(allow_null=True, help_text="The `after` for those that follow.")


class AfterQuery(serializers.Serializer[Any]):
    after = serializers.IntegerField(
        required=False, min_value=0, max_value=2**62, help_text="Gives the messages past this `seq` instead."
    )


class CaseViewSet(ActorViewSet):
    read_scope = write_scope = Scope.CASES_READ
    serializer_class = CaseSerializer
    queryset = Case.objects.none()

    def get_queryset(self) -> QuerySet[Case]:
        return services.cases(self.actor)

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), CaseSerializer, ordering="-created_at")

    def create(self, request: Request) -> Response:
        """Opens a case, which is `searching` until it is `ready`."""
        case = services.open_case(actor=self.actor, **self.parse(CaseSerializer))
        return Response(CaseSerializer(case).data, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(CaseSerializer(services.access_case(actor=self.actor, case_id=self.object_id)).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Removes the case and its hits, and nothing that it found. It takes an admin."""
        services.delete_case(actor=self.actor, case_id=self.object_id)
        return Response(status=204)

    @extend_schema(responses=CaseHitSerializer(many=True))
    @action(detail=True)
    def hits(self, request: Request, id: str) -> Response:
        """The hits so far, in the order found. Each page that is read is audited."""
        hits = services.list_hits(actor=self.actor, case_id=self.object_id)
        return self.page(hits, CaseHitSerializer, ordering="number")

    @extend_schema(
        parameters=[AfterQuery, OpenApiParameter("hit", OpenApiTypes.UUID, "path")],
        responses=CaseContextSerializer,
    )
    @action(detail=True, url_path="hits/(?P<hit>[^/]+)")
    def hit(self, request: Request, id: str, hit: str) -> Response:
        """The text that matched and, in a conversation, the messages around it."""
        try:
            hit_id = UUID(hit.strip())
        except ValueError:
            raise not_found("hit") from None
        asked = self.parse_query(AfterQuery)
        context = services.read_hit(actor=self.actor, case_id=self.object_id, hit_id=hit_id, **asked)
        return Response(CaseContextSerializer(context).data)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def export(self, request: Request, id: str) -> StreamingHttpResponse:
        """A signed ZIP of plain files, with the whole of everything that has a hit."""
        return download(*services.export_case(actor=self.actor, case_id=self.object_id))
