import json
import math
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from profiles import services
from profiles.addresses import suggested_protocol
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.api.groups import GroupsField
from profiles.models import LARGEST_WINDOW, SMALLEST_WINDOW, Profile
from profiles.money import MoneyField
from profiles.tenants.scopes import Scope

SERVER_FIELDS = {
    "model",
    "messages",
    "stream",
    "stream_options",
    "tools",
    "n",
    "max_tokens",
    "max_completion_tokens",
}
LARGEST_FIELDS = 16_000


class ApiKeyField(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            write_only=True, required=False, allow_blank=True, allow_null=True, max_length=8000, **kwargs
        )

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation("" if data is None else data)

    def to_internal_value(self, data: Any) -> str:
        key = super().to_internal_value(data).strip("\ufeff\u200b")
        if key.lower().startswith("bearer "):
            key = key[len("bearer ") :].strip()
        if not (key.isascii() and key.isprintable()):
            raise serializers.ValidationError(
                "The key holds a line break or a non-ASCII character. Copy it again."
            )
        return key


def window_field() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=SMALLEST_WINDOW, max_value=LARGEST_WINDOW, required=False)


class ProfileSerializer(serializers.Serializer[Profile]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=200)
    base_url = serializers.CharField(max_length=2000)
    model = serializers.CharField(max_length=200)
    protocol = ChoiceField(Profile.Protocol.choices, required=False)
    suggested_protocol = serializers.SerializerMethodField(
        help_text="A protocol that would serve this model better, by its address or its refusals."
    )
    kind = ChoiceField(
        Profile.Kind.choices, required=False, help_text="No conversation can use an `embedding` model."
    )
    summary_profile = serializers.UUIDField(
        source="summary_profile_id",
        required=False,
        allow_null=True,
        help_text="Another profile that writes this one's summaries and titles.",
    )
    api_key = ApiKeyField()
    has_api_key = serializers.SerializerMethodField()
    context_window = window_field()
    max_output_tokens = serializers.IntegerField(
        min_value=1, max_value=LARGEST_WINDOW, required=False, allow_null=True
    )
    safety_reserve = serializers.IntegerField(
        min_value=0,
        max_value=LARGEST_WINDOW,
        required=False,
        allow_null=True,
        help_text="Null: 1/32 of the window.",
    )
    observed_window = serializers.IntegerField(
        read_only=True,
        allow_null=True,
        help_text="A smaller window that the provider enforced. Saving `context_window` forgets it.",
    )
    input_price = MoneyField(required=False, allow_null=True, help_text="For a million prompt tokens.")
    output_price = MoneyField(required=False, allow_null=True, help_text="For a million completion tokens.")
    cached_price = MoneyField(
        required=False, allow_null=True, help_text="For a million read from the cache. Null: `input_price`."
    )
    cache_write_price = MoneyField(
        required=False, allow_null=True, help_text="For a million written to the cache. Null: `input_price`."
    )
    web_search = serializers.BooleanField(required=False, help_text="The provider may search the web.")
    tools = serializers.BooleanField(required=False)
    images = serializers.BooleanField(required=False, help_text="It is sent attached images.")
    temperature = serializers.FloatField(min_value=0, max_value=2, required=False, allow_null=True)
    reasoning_effort = serializers.CharField(
        max_length=32, required=False, allow_blank=True, help_text="As the provider names it, such as low."
    )
    extra_fields = serializers.DictField(required=False, help_text="Added to the body of every request.")
    shared = serializers.BooleanField(required=False)
    groups = GroupsField(help_text="The groups that may use it. Only an admin sets them.")
    given_out = serializers.BooleanField(
        read_only=True, help_text="An admin gave it to the tenant or to groups. Otherwise it is personal."
    )
    is_default = serializers.BooleanField(read_only=True)
    owner = serializers.UUIDField(source="owner_id", read_only=True)
    editable = serializers.SerializerMethodField()
    blocked = serializers.SerializerMethodField(help_text="Why the tenant's policy blocks it, or null.")
    created_at = serializers.DateTimeField(read_only=True)

    def validate_temperature(self, temperature: float | None) -> float | None:
        if temperature is not None and math.isnan(temperature):
            raise serializers.ValidationError("A valid number is required.")
        return temperature

    def validate_reasoning_effort(self, effort: str) -> str:
        return effort.lower()[:32]

    def validate_extra_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(SERVER_FIELDS & fields.keys()):
            raise serializers.ValidationError(f"The server sets {', '.join(taken)} itself.")
        try:
            text = json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError):
            raise serializers.ValidationError("They hold NaN, or a character that is not text.") from None
        if len(text) > LARGEST_FIELDS or b"\\u0000" in text:
            raise serializers.ValidationError(f"They are at most {LARGEST_FIELDS:,} bytes, with no NUL.")
        return fields

    @extend_schema_field(ChoiceField(Profile.Protocol.choices, allow_null=True))
    def get_suggested_protocol(self, profile: Profile) -> str | None:
        if (profile.protocol, profile.kind) != (Profile.Protocol.CHAT, Profile.Kind.CHAT):
            return None
        # The endpoint refused to reason beside tools, and named the route that would.
        suggested = (
            "responses" if "tools_without_effort" in profile.quirks else suggested_protocol(profile.base_url)
        )
        return None if suggested == profile.protocol else suggested

    def get_has_api_key(self, profile: Profile) -> bool:
        return bool(profile.sealed_key)

    def get_blocked(self, profile: Profile) -> str | None:
        return services.why_blocked(profile, self.context["view"].actor.principal.tenant) or None

    def get_editable(self, profile: Profile) -> bool:
        return services.may_edit(self.context["view"].actor, profile)


class BulkModelSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(max_length=200)
    name = serializers.CharField(max_length=200, required=False)
    kind = ChoiceField(Profile.Kind.choices, required=False)
    context_window = window_field()


class BulkSerializer(serializers.Serializer[Any]):
    base_url = serializers.CharField(max_length=2000)
    protocol = ChoiceField(Profile.Protocol.choices, required=False)
    api_key = ApiKeyField()
    shared = serializers.BooleanField(required=False)
    groups = GroupsField()
    models = serializers.ListField(child=BulkModelSerializer(), allow_empty=False, max_length=200)


class ProfileFilterSerializer(serializers.Serializer[Any]):
    kind = ChoiceField(Profile.Kind.choices, required=False)


@extend_schema_view(list=extend_schema(parameters=[ProfileFilterSerializer]))
class ProfileViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ActorViewSet):
    read_scope = Scope.PROFILES_READ
    write_scope = Scope.PROFILES_WRITE
    serializer_class = ProfileSerializer
    queryset = Profile.objects.none()

    def get_queryset(self) -> QuerySet[Profile]:
        visible = services.visible_profiles(self.actor.principal.id).prefetch_related("groups")
        return visible.filter(**self.parse_query(ProfileFilterSerializer))

    def create(self, request: Request) -> Response:
        [profile] = services.create_profiles(actor=self.actor, specs=[self.parse(ProfileSerializer)])
        return Response(self.get_serializer(profile).data, status=201)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(ProfileSerializer, partial=True)
        profile = services.update_profile(actor=self.actor, profile_id=self.object_id, changes=changes)
        return Response(self.get_serializer(profile).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Conversations that used it are kept, and need another profile before their next turn."""
        services.delete_profile(actor=self.actor, profile_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=BulkSerializer, responses={201: ProfileSerializer(many=True)})
    @action(detail=False, methods=["post"], pagination_class=None)
    def bulk(self, request: Request) -> Response:
        """Adds several models of one endpoint, with one key: all of them or none."""
        common = self.parse(BulkSerializer)
        specs = [{"name": model["model"], **common, **model} for model in common.pop("models")]
        profiles = services.create_profiles(actor=self.actor, specs=specs)
        return Response(self.get_serializer(profiles, many=True).data, status=201)
