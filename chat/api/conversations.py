from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions.conversations import create_conversation, update_conversation
from chat.actions.messages import append_message
from chat.api.attachments import AttachmentRoutes
from chat.api.base import IDEMPOTENCY_KEY
from chat.api.context import ContextRoutes
from chat.api.conversation_tools import ToolRoutes
from chat.api.messages import NewMessageSerializer, PathMessageSerializer, RegenerateSerializer
from chat.api.offers import OfferRoutes
from chat.api.search import QUERY
from chat.api.serializers.conversations import (
    MESSAGE,
    TURN,
    ConversationSerializer,
    MessageSerializer,
    NewTurnSerializer,
    TurnSerializer,
)
from chat.api.shares import ShareRoutes
from chat.conversations import ledger, tree
from chat.conversations.access import (
    own_conversations,
    readable_active_conversation,
    readable_conversation,
    shared_conversations,
)
from chat.conversations.readers import seen_by
from chat.models import Conversation
from chat.search import sources
from chat.search.finding import matching_conversations
from chat.search.query import parse
from chat.sessions.services import session_named
from chat.sessions.values import checked_id
from chat.turns.start import start_turn
from profiles.tenants.errors import invalid

ORDERINGS = ["-created_at", "-updated_at"]
VERSIONS = OpenApiParameter("versions", bool, description="True adds each message's `versions`.")


class StretchSerializer(serializers.Serializer[Any]):
    through_seq = serializers.IntegerField(
        min_value=0, max_value=2**53, required=False, help_text="Leave out the messages after this one."
    )
    after_seq = serializers.IntegerField(
        min_value=0, max_value=2**53, required=False, help_text="List those after this one, oldest first."
    )


class ListFilter(serializers.Serializer[Any]):
    project = serializers.UUIDField(required=False)
    pinned = serializers.BooleanField(required=False)
    shared = serializers.BooleanField(
        required=False, help_text="True lists those that others share with you."
    )


class ConversationViewSet(ContextRoutes, ToolRoutes, AttachmentRoutes, ShareRoutes, OfferRoutes):
    serializer_class = ConversationSerializer
    queryset = Conversation.objects.none()

    def get_queryset(self) -> QuerySet[Conversation]:
        return (
            own_conversations(self.actor)
            .filter(status=Conversation.Status.ACTIVE)
            .select_related("last_turn")
        )

    def conversation(self) -> Conversation:
        return readable_conversation(actor=self.actor, conversation_id=self.object_id)

    def as_seen(self, conversation: Conversation) -> Conversation:
        return seen_by(self.actor.principal.id, conversation)(conversation)

    @extend_schema(
        parameters=[
            OpenApiParameter("ordering", enum=ORDERINGS),
            OpenApiParameter("session_id"),
            QUERY,
            ListFilter,
        ]
    )
    def list(self, request: Request) -> Response:
        ordering = request.query_params.get("ordering", "").strip().lower() or ORDERINGS[0]
        if ordering not in ORDERINGS:
            raise invalid("ordering", f"Order by {' or '.join(ORDERINGS)}.")
        wanted = self.parse_query(ListFilter)
        shared = wanted.pop("shared", False)
        found = (
            shared_conversations(self.actor).select_related("last_turn") if shared else self.get_queryset()
        )
        found = found.filter(**wanted)
        if session_id := request.query_params.get("session_id", "").strip():
            found = found.filter(session_id=(key := checked_id(session_id, field="session_id")))
            if shared:
                # A reader who lacks the session must not be able to test a guess at its id.
                session = session_named(self.actor.principal.id, key)
                found = found.filter(logical_session=session) if session else found.none()
        if query := request.query_params.get("q", "").strip():
            if shared:
                raise invalid("q", "It searches your own conversations. Leave out q or shared.")
            found = found.filter(pk__in=matching_conversations(actor=self.actor, needles=parse(query)))
        self.ordering = ordering
        return self.page_as_seen(found, ConversationSerializer(), self.as_seen)

    def create(self, request: Request) -> Response:
        conversation = create_conversation(actor=self.actor, values=self.parse(ConversationSerializer))
        return Response(ConversationSerializer(conversation).data, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(ConversationSerializer(self.as_seen(self.conversation())).data)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(ConversationSerializer, partial=True)
        conversation = update_conversation(actor=self.actor, conversation_id=self.object_id, changes=changes)
        return Response(ConversationSerializer(conversation).data)

    @extend_schema(responses=PathMessageSerializer(many=True), parameters=[VERSIONS, StretchSerializer])
    @action(detail=True)
    def messages(self, request: Request, id: str) -> Response:
        """The path to the head, newest first. An answer that is arriving is listed as `partial`."""
        conversation = readable_active_conversation(actor=self.actor, conversation_id=self.object_id)
        stretch = StretchSerializer(data=request.query_params)
        stretch.is_valid(raise_exception=True)
        lookups = {"through_seq": "seq__lte", "after_seq": "seq__gt"}
        bounds = {lookups[name]: seq for name, seq in stretch.validated_data.items()}
        self.ordering = "seq" if "seq__gt" in bounds else "-seq"
        messages = self.paginate_queryset(ledger.path(conversation).filter(**bounds)) or []
        # An archiving that began meanwhile may have taken some of them.
        readable_active_conversation(actor=self.actor, conversation_id=self.object_id)
        seen = seen_by(self.actor.principal.id, conversation)
        sources.resolve(messages, self.actor.principal.id)
        shown = [MESSAGE.to_representation(seen(message)) for message in messages]
        if self.flag("versions", False) and conversation.owner_id == self.actor.principal.id:
            versions = tree.versions_of(conversation, messages)
            for item, message in zip(shown, messages, strict=True):
                item["versions"] = versions[message.parent_id]
        return self.get_paginated_response(shown)

    @extend_schema(request=NewMessageSerializer, responses={201: MessageSerializer})
    @messages.mapping.post
    def append(self, request: Request, id: str) -> Response:
        """Appends a message and calls no model: a person's own answer, or a step of a program's own loop."""
        given = self.parse(NewMessageSerializer)
        message = append_message(actor=self.actor, conversation_id=self.object_id, **given)
        return Response(MessageSerializer(message).data, status=201)

    @extend_schema(request=NewTurnSerializer, responses={202: TurnSerializer}, parameters=[IDEMPOTENCY_KEY])
    @action(detail=True, methods=["post"])
    def turns(self, request: Request, id: str) -> Response:
        """Stores the message and starts the model's answer."""
        return self._start(**self.parse(NewTurnSerializer))

    @extend_schema(
        request=RegenerateSerializer, responses={202: TurnSerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    @action(detail=True, methods=["post"], url_path="continue", url_name="continue")
    def continue_(self, request: Request, id: str) -> Response:
        """Starts a turn with no new message: finishes an answer that was cut, or tries a failed one again."""
        return self._start(content=None, **self.parse(RegenerateSerializer))

    def _start(self, **asked: Any) -> Response:
        key = self.request.headers.get("Idempotency-Key", "")
        turn = start_turn(
            actor=self.actor,
            conversation_id=self.object_id,
            idempotency_key=key,
            **asked,
        )
        return Response(TURN.to_representation(turn), status=202)
