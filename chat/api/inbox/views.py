from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.inbox import subjects
from chat.models import Notification
from chat.notifications import by_mail, inbox, wording
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.strict_input import refuse_unknown
from profiles.tenants.scopes import ROLE_SCOPES, Scope


class NotificationSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(read_only=True)
    kind = serializers.ChoiceField(Notification.Kind.choices, read_only=True)
    text = serializers.CharField(read_only=True, help_text="It names only what the caller may see now.")
    path = serializers.CharField(read_only=True, allow_null=True, help_text="Its page in the portal.")
    actor = serializers.UUIDField(read_only=True, allow_null=True, help_text="The member who caused it.")
    conversation = serializers.UUIDField(read_only=True, allow_null=True)
    tool_call = serializers.UUIDField(read_only=True, allow_null=True)
    project = serializers.UUIDField(read_only=True, allow_null=True)
    session_id = serializers.CharField(read_only=True, allow_null=True)
    details = serializers.DictField(read_only=True, help_text="Codes and numbers, by kind.")
    read = serializers.BooleanField()
    created_at = serializers.DateTimeField(read_only=True)


class NotificationFilterSerializer(serializers.Serializer[Any]):
    read = serializers.BooleanField(required=False)
    kind = ChoiceField(Notification.Kind.choices, required=False)


class UnreadSerializer(serializers.Serializer[Any]):
    unread = serializers.IntegerField(read_only=True, help_text=f"It stops at {inbox.MOST_COUNTED}.")


class ReadAllSerializer(serializers.Serializer[Any]):
    through = serializers.DateTimeField(required=False, help_text="Later ones stay unread.")


class MailChoicesSerializer(serializers.Serializer[Any]):
    available = serializers.BooleanField(read_only=True, help_text="Whether mail can reach the caller.")
    kinds = serializers.DictField(child=serializers.BooleanField(), help_text="Whether each is mailed.")
    labels = serializers.DictField(child=serializers.CharField(), read_only=True)


class _InboxViewSet(ActorViewSet):
    read_scope = write_scope = Scope.CONVERSATIONS_READ

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        # A token that may only read changes nothing. An auditor has no other kind, and an inbox all the same.
        could_write = Scope.CONVERSATIONS_WRITE in ROLE_SCOPES[self.actor.principal.role]
        if could_write and request.method not in permissions.SAFE_METHODS:
            self.actor.require(Scope.CONVERSATIONS_WRITE)


class NotificationViewSet(_InboxViewSet):
    """The caller's inbox."""

    serializer_class = NotificationSerializer
    queryset = Notification.objects.none()

    @extend_schema(parameters=[NotificationFilterSerializer])
    def list(self, request: Request) -> Response:
        filters = self.parse_query(NotificationFilterSerializer)
        if "read" in filters:
            filters["read_at__isnull"] = not filters.pop("read")
        rows = inbox.notifications_of(self.actor).filter(**filters).select_related("actor__user")
        page = subjects.shown(self.actor, self.paginate_queryset(rows) or [])
        return self.get_paginated_response(NotificationSerializer(page, many=True).data)

    def retrieve(self, request: Request, id: str) -> Response:
        row = inbox.access_notification(actor=self.actor, notification_id=self.object_id)
        return Response(NotificationSerializer(subjects.shown(self.actor, [row])[0]).data)

    def partial_update(self, request: Request, id: str) -> Response:
        inbox.set_read(actor=self.actor, notification_id=self.object_id, **self.parse(NotificationSerializer))
        return self.retrieve(request, id)

    @extend_schema(responses=UnreadSerializer)
    @action(detail=False)
    def count(self, request: Request) -> Response:
        return Response({"unread": inbox.count_unread(self.actor)})

    @extend_schema(request=ReadAllSerializer, responses=UnreadSerializer)
    @action(detail=False, methods=["post"])
    def read(self, request: Request) -> Response:
        """Marks all as read."""
        inbox.read_all(actor=self.actor, **self.parse(ReadAllSerializer))
        return Response({"unread": inbox.count_unread(self.actor)})


class MailChoicesViewSet(_InboxViewSet):
    """Which of the caller's notifications are also mailed."""

    serializer_class = MailChoicesSerializer

    def retrieve(self, request: Request) -> Response:
        kinds = by_mail.choices_of(self.actor)
        available = settings.XSESSION_MAIL_ENABLED and self.actor.principal.user is not None
        labels = {kind: wording.LABELS[Notification.Kind(kind)] for kind in kinds}
        return Response({"available": available, "kinds": kinds, "labels": labels})

    def partial_update(self, request: Request) -> Response:
        """Changes the kinds that it names, and leaves the others."""
        wanted = self.parse(MailChoicesSerializer)["kinds"]
        refuse_unknown(wanted, Notification.Kind.values, kind="kind")
        by_mail.choose(actor=self.actor, wanted=wanted)
        return self.retrieve(request)
