import json
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from chat.actions.messages import MOST_CALLS, select_version, set_pinned
from chat.api.base import IDEMPOTENCY_KEY, ChatViewSet
from chat.api.serializers.conversations import (
    MESSAGE,
    ConversationSerializer,
    MessageSerializer,
    NewTurnSerializer,
    TurnSerializer,
)
from chat.api.serializers.fields import TextField
from chat.conversations import continuations, tree
from chat.conversations.access import access_message
from chat.core.messages import ToolCall
from chat.models import Message
from chat.search import sources
from chat.turns.start import redo_turn
from profiles.api.base import ChoiceField
from profiles.strict_input import refuse_unknown


@extend_schema_field({"oneOf": [{"type": "object"}, {"type": "string"}]})
class ArgumentsField(TextField):
    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(
            json.dumps(data, ensure_ascii=False) if isinstance(data, dict) else data
        )


class NewToolCallSerializer(serializers.Serializer[Any]):
    ignored_fields = ("function", "type", "index")

    id = serializers.CharField(max_length=500)
    name = serializers.CharField(max_length=500)
    arguments = ArgumentsField(
        allow_blank=True, default="{}", help_text="An object, or the model's raw text."
    )

    def to_internal_value(self, data: Any) -> ToolCall:
        # A call copied from a Chat Completions answer has its name and arguments one level down.
        if isinstance(data, dict) and isinstance(data.get("function"), dict):
            refuse_unknown(data["function"], ("name", "arguments"))
            data = data | data["function"]
        return ToolCall(**super().to_internal_value(data))


class NewMessageSerializer(serializers.Serializer[Any]):
    # A message that is copied from a Chat Completions answer has these.
    ignored_if_empty = ("refusal", "annotations", "audio", "function_call")

    role = ChoiceField(Message.Role.choices)
    content = TextField(allow_blank=True, allow_null=True, required=False)
    reasoning = TextField(allow_blank=True, allow_null=True, required=False)
    model = serializers.CharField(max_length=200, allow_blank=True, allow_null=True, required=False)
    tool_calls = serializers.ListField(
        child=NewToolCallSerializer(), max_length=MOST_CALLS, allow_null=True, required=False
    )
    tool_call_id = serializers.CharField(max_length=500, allow_blank=True, allow_null=True, required=False)
    pinned = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in attrs.items() if value}
        role = given["role"]
        for name, owner in (
            ("tool_calls", "assistant"),
            ("reasoning", "assistant"),
            ("tool_call_id", "tool"),
        ):
            if name in given and role != owner:
                raise serializers.ValidationError({name: f"Only a message whose role is {owner} has this."})
        if role == Message.Role.TOOL and "tool_call_id" not in given:
            raise serializers.ValidationError(
                {"tool_call_id": "A tool's result names the call that it answers."}
            )
        if role != Message.Role.TOOL and not (given.get("content", "").strip() or "tool_calls" in given):
            raise serializers.ValidationError({"content": "This field may not be blank."})
        return given


class PathMessageSerializer(MessageSerializer):
    versions = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        help_text="With `?versions=true`: its own id and those of its other versions, oldest first.",
    )


class PinChangeSerializer(serializers.Serializer[Any]):
    pinned = serializers.BooleanField()


class RegenerateSerializer(serializers.Serializer[Any]):
    profile = serializers.UUIDField(
        source="profile_id",
        required=False,
        allow_null=True,
        help_text="Another model, for this answer alone.",
    )


class WholeAnswerSerializer(MessageSerializer):
    continuations = MessageSerializer(many=True, help_text="What `continue/` added to it, oldest first.")


class AnswersSerializer(serializers.Serializer[Any]):
    answers = WholeAnswerSerializer(many=True, help_text="Of an answer in several steps, the last.")
    next = serializers.CharField(allow_null=True, help_text="The address of the next page.")


class MessageViewSet(ChatViewSet):
    serializer_class = MessageSerializer
    queryset = Message.objects.none()

    def retrieve(self, request: Request, id: str) -> Response:
        return self._shown(access_message(actor=self.actor, message_id=self.object_id))

    @extend_schema(request=PinChangeSerializer)
    def partial_update(self, request: Request, id: str) -> Response:
        """A pinned message always reaches the model word for word. Nothing else of a message can change."""
        message = set_pinned(actor=self.actor, message_id=self.object_id, **self.parse(PinChangeSerializer))
        return self._shown(message)

    @extend_schema(request=NewTurnSerializer, responses={202: TurnSerializer}, parameters=[IDEMPOTENCY_KEY])
    @action(detail=True, methods=["post"])
    def edit(self, request: Request, id: str) -> Response:
        """Sends a new version of a user's message. The original, and all that followed it, is kept."""
        return self._redo(**self.parse(NewTurnSerializer))

    @extend_schema(
        request=RegenerateSerializer, responses={202: TurnSerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    @action(detail=True, methods=["post"])
    def regenerate(self, request: Request, id: str) -> Response:
        """Answers again the user's message that this one is, or follows. The earlier answer is kept."""
        return self._redo(content=None, **self.parse(RegenerateSerializer))

    @extend_schema(request=None, responses=ConversationSerializer)
    @action(detail=True, methods=["post"])
    def select(self, request: Request, id: str) -> Response:
        """Moves the head to this version, and to the newest of what followed it."""
        return Response(
            ConversationSerializer(select_version(actor=self.actor, message_id=self.object_id)).data
        )

    @extend_schema(
        responses=AnswersSerializer,
        parameters=[OpenApiParameter("cursor"), OpenApiParameter("page_size", int)],
    )
    @action(detail=True)
    def answers(self, request: Request, id: str) -> Response:
        """A page of the answers to the user's message that this one is, or follows, oldest first."""
        question = tree.question_of(access_message(actor=self.actor, message_id=self.object_id))
        self.ordering = "seq"
        steps = tree.last_steps(self.paginate_queryset(tree.answers_to(question)) or [])
        endings = [continuations.ending(step) for step in steps]
        sources.resolve([part for parts in endings for part in parts], self.actor.principal.id)
        answers = [
            MESSAGE.to_representation(start) | {"continuations": list(map(MESSAGE.to_representation, rest))}
            for start, *rest in endings
        ]
        following = self.get_paginated_response([]).data["next"]
        return Response({"answers": answers, "next": following})

    def _shown(self, message: Message) -> Response:
        sources.resolve([message], self.actor.principal.id)
        return Response(MessageSerializer(message).data)

    def _redo(self, **given: Any) -> Response:
        key = self.request.headers.get("Idempotency-Key", "")
        turn = redo_turn(actor=self.actor, message_id=self.object_id, idempotency_key=key, **given)
        return Response(TurnSerializer(turn).data, status=202)
