from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from chat.api.base import ChatViewSet
from chat.models import Message, Passage
from chat.search.finding import LIVE, Hit, best_first, hits_of, own_matches
from chat.search.query import parse
from chat.search.ranking import Reach
from profiles.tenants.errors import invalid

QUERY = OpenApiParameter(
    "q", description='Words that must all be in one title or message. Put a phrase in "quotes".'
)


class HitSerializer(serializers.Serializer[Hit]):
    conversation = serializers.UUIDField()
    title = serializers.CharField(allow_blank=True)
    message = serializers.UUIDField(allow_null=True, help_text="Null where the title matched.")
    seq = serializers.IntegerField(allow_null=True)
    role = serializers.ChoiceField(Message.Role.choices, allow_null=True)
    on_path = serializers.BooleanField(help_text="False for a version that is not on the path to the head.")
    created_at = serializers.DateTimeField()
    snippet = serializers.CharField(allow_blank=True, help_text="Plain text, exactly as in the message.")
    offset = serializers.IntegerField(help_text="Where the snippet starts in the message, in code points.")
    matches = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        help_text="The start and end of each match in the snippet, in code points.",
    )


class WithinSerializer(serializers.Serializer[Any]):
    conversation = serializers.UUIDField(required=False, help_text="Search this conversation only.")
    order = serializers.ChoiceField(["newest", "best"], default="newest")


class SearchViewSet(ChatViewSet):
    serializer_class = HitSerializer
    queryset = Passage.objects.none()
    ordering = "-said_at"

    @extend_schema(parameters=[QUERY, WithinSerializer])
    def list(self, request: Request) -> Response:
        """Titles and messages of your live conversations, newest first or best first."""
        query, given = request.query_params.get("q", ""), self.parse_query(WithinSerializer)
        needles, within = parse(query), given.get("conversation")
        matches = own_matches(actor=self.actor, needles=needles)
        if within:
            matches = matches.filter(source=within)
        if given["order"] == "newest":
            hits = hits_of([passage.pk for passage in self.paginate_queryset(matches) or []], needles)
            return self.get_paginated_response(HitSerializer(hits, many=True).data)  # type: ignore[arg-type]
        start, size = _offset(request), self.paginator.get_page_size(request)  # type: ignore[union-attr]
        reach = Reach(self.actor.principal.id, within, LIVE)
        found = best_first(matches, query, reach, slice(start, start + size + 1))
        following = replace_query_param(request.build_absolute_uri(), "cursor", start + size)
        shown = HitSerializer(hits_of([pk for pk, _ in found[:size]], needles), many=True)  # type: ignore[arg-type]
        return Response({"results": shown.data, "next": following if len(found) > size else None})


def _offset(request: Request) -> int:
    cursor = request.query_params.get("cursor") or "0"
    if not cursor.isdecimal() or len(cursor) > 9:
        raise invalid("cursor", "This cursor is not one that the server gave out.")
    return int(cursor)
