from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.models import Message, Piece
from chat.search.finding import Hit, hits_of, matching_pieces
from chat.search.query import parse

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


class SearchViewSet(ChatViewSet):
    serializer_class = HitSerializer
    queryset = Piece.objects.none()
    ordering = "-said_at"

    @extend_schema(parameters=[QUERY, WithinSerializer])
    def list(self, request: Request) -> Response:
        """Titles and messages of your live conversations, newest first."""
        needles = parse(request.query_params.get("q", ""))
        pieces = matching_pieces(actor=self.actor, needles=needles).filter(
            **self.parse_query(WithinSerializer)
        )
        hits = hits_of(self.paginate_queryset(pieces) or [], needles)
        return self.get_paginated_response(HitSerializer(hits, many=True).data)  # type: ignore[arg-type]
