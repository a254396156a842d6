from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api.base import ActorViewSet, ChoiceField
from profiles.tenants import tokens
from profiles.tenants.models import Token
from profiles.tenants.scopes import Scope


class TokenSerializer(serializers.Serializer[Token]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=100)
    prefix = serializers.CharField(read_only=True)
    scopes = serializers.ListField(
        child=ChoiceField(Scope.choices),
        required=False,
        allow_empty=False,
        help_text="By default, all yours.",
    )
    expires_at = serializers.DateTimeField(required=False, allow_null=True)
    last_used_at = serializers.DateTimeField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Shown only here.")


class TokenViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ActorViewSet):
    read_scope = Scope.TOKENS_READ
    write_scope = Scope.TOKENS_WRITE
    serializer_class = TokenSerializer
    queryset = Token.objects.none()

    def get_queryset(self) -> QuerySet[Token]:
        return tokens.own_tokens(self.actor)

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        token, secret = tokens.create_token(actor=self.actor, **self.parse(TokenSerializer))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)

    def destroy(self, request: Request, id: str) -> Response:
        """Revokes the token and all that was made with it. An admin may revoke any token of the tenant."""
        tokens.revoke_token(actor=self.actor, token_id=self.object_id)
        return Response(status=204)
