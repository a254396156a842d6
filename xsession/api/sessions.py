from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.closing import close_session
from chat.api import sessions
from chat.api.serializers.sessions import StoredSessionSerializer
from xsession.api.conversations import BulkFailureSerializer


class ClosedSessionSerializer(serializers.Serializer[Any]):
    session = StoredSessionSerializer()
    archived = serializers.ListField(child=serializers.UUIDField(), help_text="Conversations' ids.")
    failed = BulkFailureSerializer(many=True)
    remaining = serializers.IntegerField(help_text="Those beyond the first 200. Close it again for them.")


class SessionViewSet(sessions.SessionViewSet):
    @extend_schema(parameters=[sessions.SESSION_ID], request=None, responses=ClosedSessionSerializer)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, id: str) -> Response:
        """Sets its status to `closed`, archives your conversations in it, and says which are left."""
        closed = close_session(actor=self.actor, session_id=id)
        return Response(ClosedSessionSerializer(closed, context=self.get_serializer_context()).data)
