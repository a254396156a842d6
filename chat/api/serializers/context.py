"""The shapes of summaries, rules and the context, for REST and the websocket."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from chat.api.serializers.conversations import NoticeSerializer, TurnErrorSerializer
from chat.models import PersonalRule, Rule, Summary


class GateSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    passed = serializers.BooleanField()
    detail = serializers.CharField()


class PlanSerializer(serializers.Serializer[Summary]):
    base = serializers.UUIDField(
        source="base_id", allow_null=True, help_text="The summary that it builds on."
    )
    from_seq = serializers.IntegerField()
    through_seq = serializers.IntegerField()
    source_tokens = serializers.IntegerField(help_text="The size of what it replaces; 0 until that is read.")


class SummarySerializer(serializers.Serializer[Summary]):
    id = serializers.UUIDField()
    conversation = serializers.UUIDField(source="conversation_id")
    status = serializers.ChoiceField(Summary.Status.choices)
    origin = serializers.ChoiceField(Summary.Origin.choices)
    plan = PlanSerializer(source="*")
    prompt = serializers.SerializerMethodField(help_text="For an external summary that is not committed.")
    text = serializers.CharField(allow_blank=True)
    facts = serializers.SerializerMethodField(help_text="Carried word for word beside the text.")
    gates = GateSerializer(many=True)
    error = serializers.SerializerMethodField()
    model = serializers.CharField(allow_blank=True)
    rolled_back = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    committed_at = serializers.DateTimeField(allow_null=True)

    def get_prompt(self, summary: Summary) -> str | None:
        return summary.prompt or None

    def get_facts(self, summary: Summary) -> list[str]:
        return [fact["text"] for fact in summary.facts if fact["carried"]]

    @extend_schema_field(TurnErrorSerializer(allow_null=True))
    def get_error(self, summary: Summary) -> dict[str, str] | None:
        return {"code": summary.error_code, "message": summary.error_message} if summary.error_code else None


class ConstraintSerializer(serializers.Serializer[Rule]):
    id = serializers.UUIDField(read_only=True)
    number = serializers.IntegerField(read_only=True)
    text = serializers.CharField(max_length=4000)
    message = serializers.UUIDField(
        source="message_id", read_only=True, allow_null=True, help_text="Null if it was added to the list."
    )
    seq = serializers.IntegerField(read_only=True)
    edited = serializers.BooleanField(read_only=True)
    replaces = serializers.ListField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="The numbers of the rules that it reverses or repeats.",
    )
    nominated = serializers.BooleanField(read_only=True, help_text="The summariser pointed it out.")
    created_at = serializers.DateTimeField(read_only=True)


class PersonalRuleSerializer(serializers.Serializer[PersonalRule]):
    id = serializers.UUIDField(read_only=True)
    text = serializers.CharField()
    created_at = serializers.DateTimeField(read_only=True)


class ThresholdsSerializer(serializers.Serializer[Any]):
    prepare = serializers.FloatField()
    commit = serializers.FloatField()
    compact = serializers.FloatField()


class PartsSerializer(serializers.Serializer[Any]):
    system = serializers.IntegerField()
    summary = serializers.IntegerField()
    facts = serializers.IntegerField()
    pins = serializers.IntegerField()
    rules = serializers.IntegerField()
    notice = serializers.IntegerField()
    tools = serializers.IntegerField()
    messages = serializers.IntegerField()
    overhead = serializers.IntegerField()


class PinSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    seq = serializers.IntegerField()
    tokens = serializers.IntegerField()


class ContextSerializer(serializers.Serializer[Any]):
    context_window = serializers.IntegerField()
    output_reserve = serializers.IntegerField()
    safety_reserve = serializers.IntegerField()
    input_limit = serializers.IntegerField()
    estimated_tokens = serializers.IntegerField(
        help_text="The input limit itself, once messages are left out."
    )
    pressure = serializers.FloatField()
    level = serializers.ChoiceField(["green", "yellow", "red"])
    thresholds = ThresholdsSerializer()
    parts = PartsSerializer(help_text="The tokens of each part of the next request.")
    correction = serializers.FloatField(help_text="The provider's last count over the offline estimate.")
    first_seq = serializers.IntegerField(
        allow_null=True, help_text="The first message that is sent as it is."
    )
    summary = serializers.CharField(allow_null=True)
    summary_id = serializers.UUIDField(allow_null=True)
    summary_through_seq = serializers.IntegerField(allow_null=True)
    last_compaction = SummarySerializer(allow_null=True, help_text="The newest record, whatever its status.")
    constraints = ConstraintSerializer(many=True, help_text="The rules that hold, oldest first.")
    personal_rules = PersonalRuleSerializer(many=True, help_text="The owner's, which are sent before those.")
    constraints_left_out = serializers.ListField(child=serializers.UUIDField())
    pins = PinSerializer(many=True)
    notices = NoticeSerializer(many=True)
