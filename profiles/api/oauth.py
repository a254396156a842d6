from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api.base import ActorViewSet, ChoiceField
from profiles.api.signin import ROLES
from profiles.identity.oauth import grants, services
from profiles.tenants.models import Grant
from profiles.tenants.scopes import Role, Scope


class GrantSerializer(serializers.Serializer[Grant]):
    id = serializers.UUIDField()
    name = serializers.CharField(help_text="What the app calls itself.")
    client_id = serializers.CharField()
    scopes = serializers.ListField(child=serializers.CharField())
    last_used_at = serializers.DateTimeField(allow_null=True, help_text="When it last fetched a token.")
    expires_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class ServiceSerializer(serializers.Serializer[Grant]):
    id = serializers.UUIDField(source="principal_id", read_only=True)
    name = serializers.CharField(max_length=100)
    role = ChoiceField(ROLES, source="principal.role", default=Role.MEMBER)
    client_id = serializers.CharField(read_only=True)
    scopes = serializers.ListField(
        child=ChoiceField(Scope.choices),
        required=False,
        allow_empty=False,
        help_text="By default, the role's.",
    )
    secret_revoked = serializers.BooleanField(read_only=True, help_text="It needs a new secret to go on.")
    find_rules = serializers.BooleanField(
        source="principal.find_rules", default=True, help_text="The default for its new conversations."
    )
    turns_at_once = serializers.IntegerField(
        source="principal.turns_at_once",
        min_value=1,
        max_value=1000,
        allow_null=True,
        default=None,
        help_text="How many of its turns run at once. Null is the server's limit.",
    )
    last_used_at = serializers.DateTimeField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class ServiceSecretSerializer(ServiceSerializer):
    client_secret = serializers.CharField(help_text="Shown only here.")


class GrantViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ActorViewSet):
    """The apps that the caller has allowed into this tenant."""

    read_scope = Scope.TOKENS_READ
    write_scope = Scope.TOKENS_WRITE
    serializer_class = GrantSerializer
    queryset = Grant.objects.none()

    def get_queryset(self) -> QuerySet[Grant]:
        return grants.own_grants(self.actor)

    def destroy(self, request: Request, id: str) -> Response:
        """Revokes the grant and its tokens, and closes their sockets. An admin may revoke anyone's."""
        grants.revoke_grant(actor=self.actor, grant_id=self.object_id)
        return Response(status=204)


class ServiceViewSet(mixins.ListModelMixin, ActorViewSet):
    """Service principals, which sign in with OAuth client credentials."""

    read_scope = write_scope = Scope.TENANT_WRITE
    serializer_class = ServiceSerializer
    queryset = Grant.objects.none()

    def get_queryset(self) -> QuerySet[Grant]:
        return services.service_grants()

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(ServiceSerializer(services.access_service(self.object_id)).data)

    @extend_schema(responses={201: ServiceSecretSerializer})
    def create(self, request: Request) -> Response:
        fields = self.parse(ServiceSerializer)
        fields |= fields.pop("principal")
        return _with_secret(*services.create_service(actor=self.actor, **fields), status=201)

    def partial_update(self, request: Request, id: str) -> Response:
        """Taking a scope away revokes its tokens. A new scope comes with the next token that it fetches."""
        changes = self.parse(ServiceSerializer, partial=True)
        changes |= changes.pop("principal", {})
        grant = services.change_service(actor=self.actor, service_id=self.object_id, changes=changes)
        return Response(ServiceSerializer(grant).data)

    def destroy(self, request: Request, id: str) -> Response:
        services.remove_service(actor=self.actor, service_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=None, responses=ServiceSecretSerializer)
    @action(detail=True, methods=["post"])
    def secret(self, request: Request, id: str) -> Response:
        """Replaces the client secret, and revokes the tokens fetched with the old one."""
        return _with_secret(*services.renew_secret(actor=self.actor, service_id=self.object_id), status=200)


def _with_secret(grant: Grant, secret: str, *, status: int) -> Response:
    return Response({**ServiceSerializer(grant).data, "client_secret": secret}, status=status)
