from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from chat.api.base import ChatViewSet
from chat.index.file_rows import attachments_id
from chat.models import Message, Passage
from chat.search import file_finding
from chat.search.file_finding import Match
from chat.search.finding import LIVE, FileHit, Hit, attachments_with, best_first, hits_by_id, own_matches
from chat.search.query import Needle, parse
from chat.search.ranking import Reach
from profiles.tenants.errors import invalid

QUERY = OpenApiParameter(
    "q", description='Words that must all be in one title, message or page. Put a phrase in "quotes".'
)


class FileHitSerializer(serializers.Serializer[FileHit]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    page = serializers.IntegerField(allow_null=True, help_text="The number of its page, sheet or slide.")
    place = serializers.CharField(allow_blank=True, help_text="Such as `Page 3` or `Sheet 2: Sales`.")


class SnippetSerializer(serializers.Serializer[Any]):
    created_at = serializers.DateTimeField()
    snippet = serializers.CharField(
        allow_blank=True, help_text="Plain text, exactly as in the message or file."
    )
    offset = serializers.IntegerField(help_text="Where the snippet starts in that text, in code points.")
    matches = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        help_text="The start and end of each match in the snippet, in code points.",
    )


class ProjectHitSerializer(SnippetSerializer):
    project = serializers.UUIDField()
    project_name = serializers.CharField()
    file = FileHitSerializer()


class HitSerializer(SnippetSerializer):
    conversation = serializers.UUIDField()
    title = serializers.CharField(allow_blank=True)
    message = serializers.UUIDField(allow_null=True, help_text="Null where the title matched.")
    seq = serializers.IntegerField(allow_null=True)
    role = serializers.ChoiceField(Message.Role.choices, allow_null=True)
    on_path = serializers.BooleanField(help_text="False for a version that is not on the path to the head.")
    file = FileHitSerializer(allow_null=True, help_text="The message's attachment, if the match is in that.")


class WithinProjectSerializer(serializers.Serializer[Any]):
    project = serializers.UUIDField(required=False, help_text="Search this project only.")


class WithinSerializer(serializers.Serializer[Any]):
    conversation = serializers.UUIDField(required=False, help_text="Search this conversation only.")
    order = serializers.ChoiceField(["newest", "best"], default="newest")


class SearchViewSet(ChatViewSet):
    serializer_class = HitSerializer
    queryset = Passage.objects.none()
    ordering = "-said_at"

    @extend_schema(parameters=[QUERY, WithinSerializer])
    def list(self, request: Request) -> Response:
        """Titles, messages and attached files of your live conversations, newest first or best first."""
        query, given = request.query_params.get("q", ""), self.parse_query(WithinSerializer)
        needles, within, owner_id = parse(query), given.get("conversation"), self.actor.principal.id
        said, attached = own_matches(actor=self.actor, needles=needles), attachments_with(owner_id, needles)
        if within:
            said = said.filter(source=within)
            attached = None if attached is None else attached.filter(source=attachments_id(within))
        if given["order"] == "newest":
            if attached is not None:
                either = said.values("pk").union(attached.values("pk"))
                said = Passage.objects.filter(pk__in=either).only("said_at")
            found = [Match(passage.pk) for passage in self.paginate_queryset(said) or []]
            return self.get_paginated_response(HitSerializer(_hits(found, needles), many=True).data)
        page = self._page()
        ranked = best_first(said, query, Reach(owner_id, within, LIVE), slice(0, page.stop + 1))
        found = [Match(*each) for each in ranked]
        if attached is not None:
            reach = Reach(attachments_id(owner_id), within and attachments_id(within))
            found += file_finding.best_first(attached, query, reach, page.stop + 1)
            found.sort(key=lambda match: -match.score)
        return self._ranked(HitSerializer(_hits(found[page], needles), many=True), len(found) > page.stop)

    @extend_schema(parameters=[QUERY, WithinProjectSerializer], responses=ProjectHitSerializer(many=True))
    @action(detail=False)
    def projects(self, request: Request) -> Response:
        """The files of the projects that you may use, best first."""
        query, within = (
            request.query_params.get("q", ""),
            self.parse_query(WithinProjectSerializer).get("project"),
        )
        hits, more = file_finding.in_projects(actor=self.actor, query=query, within=within, page=self._page())
        return self._ranked(ProjectHitSerializer(hits, many=True), more)

    def _page(self) -> slice:
        start = _offset(self.request)
        return slice(start, start + self.paginator.get_page_size(self.request))  # type: ignore[union-attr]

    def _ranked(self, shown: serializers.BaseSerializer[Any], more: bool) -> Response:
        following = replace_query_param(self.request.build_absolute_uri(), "cursor", self._page().stop)
        return Response({"results": shown.data, "next": following if more else None})


def _hits(matches: Sequence[Match], needles: Sequence[Needle]) -> list[Hit]:
    """For matches in messages and in attachments, in the same order."""
    ids = [match.piece for match in matches]
    found = file_finding.in_attachments(matches, needles) | hits_by_id(ids, needles)
    return [found[id] for id in ids if id in found]


def _offset(request: Request) -> int:
    cursor = request.query_params.get("cursor") or "0"
    if not cursor.isdecimal() or len(cursor) > 9:
        raise invalid("cursor", "This cursor is not one that the server gave out.")
    return int(cursor)
