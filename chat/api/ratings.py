from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions import ratings
from chat.api.serializers.fields import TextField
from chat.api.usage import PeriodSerializer
from chat.models import Rating
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.tenants.scopes import Scope

LONGEST_COMMENT = 5000
MESSAGE = OpenApiParameter("id", str, "path", description="The id of the answer.")


class RatingSerializer(serializers.Serializer[Rating]):
    message = serializers.UUIDField(source="message_id", read_only=True)
    conversation = serializers.UUIDField(source="conversation_id", read_only=True)
    model = serializers.CharField(read_only=True)
    value = ChoiceField(Rating.Value.choices)
    comment = TextField(allow_blank=True, required=False)
    send_text = serializers.BooleanField(
        required=False,
        help_text="Lets admins read the comment and, in your own conversation, the question and the answer.",
    )
    created_at = serializers.DateTimeField(read_only=True)

    def validate_comment(self, comment: str) -> str:
        if len(comment) > LONGEST_COMMENT:
            raise serializers.ValidationError(
                f"It has {len(comment):,} characters, and may have {LONGEST_COMMENT:,}."
            )
        return comment


class RatingFilter(serializers.Serializer[Any]):
    conversation = serializers.UUIDField(required=False)


class RatingPeriod(PeriodSerializer):
    # Counts for one member would tell how that person rated.
    member = None  # type: ignore[assignment]


class ModelRatingsSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(allow_blank=True)
    up = serializers.IntegerField()
    down = serializers.IntegerField()


class RatingCountsSerializer(serializers.Serializer[Any]):
    models = ModelRatingsSerializer(many=True)


class SentRatingSerializer(serializers.Serializer[ratings.Sent]):
    id = serializers.UUIDField(source="rating.id")
    member = serializers.UUIDField(source="rating.principal_id")
    member_name = serializers.CharField(source="rating.principal")
    model = serializers.CharField(source="rating.model", allow_blank=True)
    value = serializers.ChoiceField(Rating.Value.choices, source="rating.value")
    comment = serializers.CharField(source="rating.comment", allow_blank=True)
    question = serializers.CharField(
        allow_null=True, help_text="Null if the conversation is archived, or is not this member's own."
    )
    answer = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField(source="rating.created_at")


class RatingViewSet(ActorViewSet):
    # People and admins need different scopes here, which the services ask for.
    read_scope = None
    write_scope = Scope.CONVERSATIONS_WRITE
    serializer_class = RatingSerializer
    queryset = Rating.objects.none()

    @extend_schema(parameters=[RatingFilter])
    def list(self, request: Request) -> Response:
        """Your own ratings."""
        found = ratings.own_ratings(self.actor).filter(**self.parse_query(RatingFilter))
        return self.page(found, RatingSerializer, ordering="-created_at")

    @extend_schema(parameters=[MESSAGE])
    def retrieve(self, request: Request, id: str) -> Response:
        rating = ratings.access_rating(actor=self.actor, message_id=self.object_id)
        return Response(RatingSerializer(rating).data)

    @extend_schema(parameters=[MESSAGE])
    def update(self, request: Request, id: str) -> Response:
        """Rates an answer, or changes your rating of it. A field that is left out stays as it is."""
        given = self.parse(RatingSerializer)
        rating = ratings.rate_answer(actor=self.actor, message_id=self.object_id, changes=given)
        return Response(RatingSerializer(rating).data)

    @extend_schema(parameters=[MESSAGE])
    def destroy(self, request: Request, id: str) -> Response:
        ratings.remove_rating(actor=self.actor, message_id=self.object_id)
        return Response(status=204)

    @extend_schema(parameters=[RatingPeriod], responses=RatingCountsSerializer)
    @action(detail=False)
    def counts(self, request: Request) -> Response:
        """The tenant's ratings by model. It needs `audit:read`."""
        found = ratings.counts_by_model(actor=self.actor, **self.parse_query(RatingPeriod))
        return Response(RatingCountsSerializer({"models": found}).data)

    @extend_schema(parameters=[RatingPeriod], responses=SentRatingSerializer(many=True))
    @action(detail=False)
    def sent(self, request: Request) -> Response:
        """The ratings whose text people chose to send. It needs `tenant:write`."""
        page = self.paginate_queryset(
            ratings.sent_ratings(actor=self.actor, **self.parse_query(RatingPeriod))
        )
        return self.get_paginated_response(
            SentRatingSerializer(ratings.with_exchanges(page or []), many=True).data  # type: ignore[arg-type]
        )
