from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat import ledger
from chat.access import access_conversation, own_conversations
from chat.api.base import ChatViewSet
from chat.conversations import create_conversation, update_conversation
from chat.models import Conversation
from chat.serializers import ConversationSerializer, MessageSerializer, NewTurnSerializer, TurnSerializer
from chat.turns.services import start_turn
from profiles.tenants.errors import invalid

ORDERINGS = ["-created_at", "-updated_at"]
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", location="header", description="A key used before returns the turn that it started."
)


class ConversationViewSet(ChatViewSet):
    serializer_class = ConversationSerializer
    queryset = Conversation.objects.none()

    def get_queryset(self) -> QuerySet[Conversation]:
        return (
            own_conversations(self.actor)
            .filter(status=Conversation.Status.ACTIVE)
            .select_related("last_turn")
        )

    def conversation(self) -> Conversation:
        return access_conversation(actor=self.actor, conversation_id=self.object_id)

    @extend_schema(parameters=[OpenApiParameter("ordering", enum=ORDERINGS)])
    def list(self, request: Request) -> Response:
        ordering = request.query_params.get("ordering", "").strip().lower() or ORDERINGS[0]
        if ordering not in ORDERINGS:
            raise invalid("ordering", f"Order by {' or '.join(ORDERINGS)}.")
        return self.page(self.get_queryset(), ConversationSerializer, ordering=ordering)

    def create(self, request: Request) -> Response:
        conversation = create_conversation(actor=self.actor, values=self.parse(ConversationSerializer))
        return Response(ConversationSerializer(conversation).data, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(ConversationSerializer(self.conversation()).data)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(ConversationSerializer, partial=True)
        conversation = update_conversation(actor=self.actor, conversation_id=self.object_id, changes=changes)
        return Response(ConversationSerializer(conversation).data)

    @extend_schema(responses=MessageSerializer(many=True))
    @action(detail=True)
    def messages(self, request: Request, id: str) -> Response:
        """The path to the head, newest first. An answer that is arriving is listed as `partial`."""
        return self.page(ledger.path(self.conversation()), MessageSerializer, ordering="-seq")

    @extend_schema(request=NewTurnSerializer, responses={202: TurnSerializer}, parameters=[IDEMPOTENCY_KEY])
    @action(detail=True, methods=["post"])
    def turns(self, request: Request, id: str) -> Response:
        """Stores the message and starts the model's answer."""
        return self._start(**self.parse(NewTurnSerializer))

    @extend_schema(request=None, responses={202: TurnSerializer}, parameters=[IDEMPOTENCY_KEY])
    @action(detail=True, methods=["post"], url_path="continue", url_name="continue")
    def continue_(self, request: Request, id: str) -> Response:
        """Starts a turn with no new message: finishes an answer that was cut, or tries a failed one again."""
        return self._start(content=None)

    def _start(self, *, content: str | None) -> Response:
        key = self.request.headers.get("Idempotency-Key", "")
        turn = start_turn(
            actor=self.actor, conversation_id=self.object_id, content=content, idempotency_key=key
        )
        return Response(TurnSerializer(turn).data, status=202)
