from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.probe import probe
from profiles.addresses import suggested_protocol
from profiles.api import profiles
from profiles.api.base import ChoiceField
from profiles.models import Profile


class OfferedModelSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    context_window = serializers.IntegerField(allow_null=True)


class ProbeSerializer(serializers.Serializer[Any]):
    base_url = serializers.CharField(max_length=2000)
    api_key = profiles.ApiKeyField()
    profile = serializers.UUIDField(
        write_only=True, required=False, help_text="Use this profile's stored key."
    )
    model = serializers.CharField(
        write_only=True, required=False, allow_blank=True, max_length=200, help_text="Also call this model."
    )
    protocol = ChoiceField(Profile.Protocol.choices, write_only=True, required=False)
    kind = ChoiceField(Profile.Kind.choices, write_only=True, required=False)
    suggested_protocol = ChoiceField(Profile.Protocol.choices, read_only=True)
    models = OfferedModelSerializer(many=True, read_only=True)


class ProfileViewSet(profiles.ProfileViewSet):
    @extend_schema(request=ProbeSerializer, responses=ProbeSerializer)
    @action(detail=False, methods=["post"])
    def probe(self, request: Request) -> Response:
        """Tests a connection and lists the endpoint's models. Stores nothing."""
        asked = self.parse(ProbeSerializer)
        base_url, models = probe(actor=self.actor, **asked)
        suggested = suggested_protocol(asked["base_url"])
        return Response(
            ProbeSerializer({"base_url": base_url, "suggested_protocol": suggested, "models": models}).data
        )
