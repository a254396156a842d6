from rest_framework.request import Request
from rest_framework.response import Response

from archive.api import ConversationMoves
from archive.deletion import delete_conversation
from chat.api import conversations


class ConversationViewSet(ConversationMoves, conversations.ConversationViewSet):
    def destroy(self, request: Request, id: str) -> Response:
        """Deletes the conversation for good, and ends its live turn."""
        delete_conversation(actor=self.actor, conversation_id=self.object_id)
        return Response(status=204)
