from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.models import Delivery, Webhook
from chat.webhooks import lapses, services
from chat.webhooks.request import payload_of
from profiles.addresses import MAX_LENGTH
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.sealed import read_secret
from profiles.tenants.scopes import Scope


class _AddressField(serializers.CharField):
    def get_attribute(self, instance: Any) -> Any:
        return read_secret(instance, "sealed_url")


class WebhookSerializer(serializers.Serializer[Webhook]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=100, allow_blank=True, default="")
    url = _AddressField(max_length=MAX_LENGTH)
    events = serializers.ListField(
        child=ChoiceField(Webhook.Event.choices),
        allow_empty=False,
        default=lambda: Webhook.Event.values,
        help_text="By default, all that there are now.",
    )
    member = serializers.UUIDField(
        source="member_id", allow_null=True, default=None, help_text="Only this member's or service's."
    )
    enabled = serializers.BooleanField(default=True)
    problem = serializers.SerializerMethodField(help_text="Why the server switched it off.")
    owner = serializers.UUIDField(source="owner_id", read_only=True, help_text="It ends with this admin.")
    created_at = serializers.DateTimeField(read_only=True)

    def get_problem(self, webhook: Webhook) -> str:
        return lapses.PROBLEMS.get(webhook.problem, "")


class WebhookSecretSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="Shown only here.")


class DeliveryAttemptSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    status = serializers.IntegerField(allow_null=True, help_text="The receiver's HTTP status.")
    error = serializers.CharField(help_text="Empty if it arrived.")
    milliseconds = serializers.IntegerField()


class DeliverySerializer(serializers.Serializer[Delivery]):
    id = serializers.UUIDField(help_text="The `webhook-id` header of every attempt.")
    event = serializers.CharField()
    payload = serializers.SerializerMethodField()
    status = serializers.ChoiceField(Delivery.Status.choices)
    attempts = DeliveryAttemptSerializer(many=True)
    next_attempt_at = serializers.DateTimeField(source="due_at", allow_null=True)
    created_at = serializers.DateTimeField()

    def get_payload(self, delivery: Delivery) -> dict[str, Any]:
        return payload_of(delivery)


class DeliveryFilterSerializer(serializers.Serializer[Any]):
    status = ChoiceField(Delivery.Status.choices, required=False)


class ResendSerializer(serializers.Serializer[Any]):
    delivery = serializers.UUIDField(
        source="delivery_id",
        required=False,
        write_only=True,
        help_text="By default, all that have not arrived.",
    )
    queued = serializers.IntegerField(read_only=True)


class WebhookViewSet(mixins.ListModelMixin, ActorViewSet):
    """Addresses that are sent the tenant's events. A token needs `audit:read` too."""

    read_scope = write_scope = Scope.TENANT_WRITE
    serializer_class = WebhookSerializer
    queryset = Webhook.objects.none()

    def get_queryset(self) -> QuerySet[Webhook]:
        return services.webhooks(self.actor)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(WebhookSerializer(self._webhook()).data)

    @extend_schema(responses={201: WebhookSecretSerializer})
    def create(self, request: Request) -> Response:
        values = self.parse(WebhookSerializer)
        return _with_secret(*services.create_webhook(actor=self.actor, values=values), status=201)

    def partial_update(self, request: Request, id: str) -> Response:
        values = self.parse(WebhookSerializer, partial=True)
        webhook = services.change_webhook(actor=self.actor, webhook_id=self.object_id, values=values)
        return Response(WebhookSerializer(webhook).data)

    def destroy(self, request: Request, id: str) -> Response:
        services.remove_webhook(actor=self.actor, webhook_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=None, responses=WebhookSecretSerializer)
    @action(detail=True, methods=["post"])
    def secret(self, request: Request, id: str) -> Response:
        """Replaces the secret. For a day, deliveries are signed with the former one too."""
        return _with_secret(*services.renew_secret(actor=self.actor, webhook_id=self.object_id), status=200)

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def ping(self, request: Request, id: str) -> Response:
        """Sends a `ping` event, to try the receiver."""
        delivery = services.ping(actor=self.actor, webhook_id=self.object_id)
        return Response(DeliverySerializer(delivery).data, status=202)

    @extend_schema(parameters=[DeliveryFilterSerializer], responses=DeliverySerializer(many=True))
    @action(detail=True)
    def deliveries(self, request: Request, id: str) -> Response:
        """The last 30 days' deliveries, newest first."""
        rows = Delivery.objects.filter(webhook=self._webhook(), **self.parse_query(DeliveryFilterSerializer))
        return self.page(rows, DeliverySerializer, ordering="-created_at")

    @extend_schema(request=ResendSerializer, responses={202: ResendSerializer})
    @action(detail=True, methods=["post"])
    def resend(self, request: Request, id: str) -> Response:
        count = services.resend(actor=self.actor, webhook_id=self.object_id, **self.parse(ResendSerializer))
        return Response({"queued": count}, status=202)

    def _webhook(self) -> Webhook:
        return services.access_webhook(actor=self.actor, webhook_id=self.object_id)


def _with_secret(webhook: Webhook, secret: str, *, status: int) -> Response:
    return Response({**WebhookSerializer(webhook).data, "secret": secret}, status=status)
