from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.base import ChatViewSet
from chat.api.serializers.conversations import TurnSerializer
from chat.api.serializers.tool_calls import DecisionSerializer
from chat.conversations.access import access_turn
from chat.models import Turn
from chat.turns.approvals import decide_turn
from chat.turns.stop import stop_turn


class TurnViewSet(ChatViewSet):
    serializer_class = TurnSerializer
    queryset = Turn.objects.none()

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(TurnSerializer(access_turn(actor=self.actor, turn_id=self.object_id)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, id: str) -> Response:
        """Ends the turn within a second and keeps the text so far. The answer may still say `running`."""
        return Response(TurnSerializer(stop_turn(actor=self.actor, turn_id=self.object_id)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, id: str) -> Response:
        """Approves all of its calls that are waiting now. Later ones ask again."""
        decide_turn(actor=self.actor, turn_id=self.object_id, approve=True)
        return self.retrieve(request, id)

    @extend_schema(request=DecisionSerializer, responses=TurnSerializer)
    @action(detail=True, methods=["post"])
    def deny(self, request: Request, id: str) -> Response:
        """Denies all of its calls that are waiting. The model is told, and the turn goes on."""
        decide_turn(actor=self.actor, turn_id=self.object_id, approve=False, **self.parse(DecisionSerializer))
        return self.retrieve(request, id)
