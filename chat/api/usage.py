from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.serializers.fields import SessionIdField
from chat.models import Quota
from chat.sessions.audit_ids import rows_named
from chat.usage import quotas, report
from chat.usage.allowance import Allowance, Limit, allowance_of
from profiles.api.base import ActorViewSet, ChoiceField
from profiles.money import NanosField, from_nanos, plain
from profiles.tenants.scopes import Scope

LONGEST_DAYS = 366
SUBJECT = OpenApiParameter(
    "id",
    str,
    "path",
    description="`tenant`, `members` (the default for each), or the id of a member, a service or a group.",
)


def cost_field() -> NanosField:
    return NanosField(source="cost_nanos", max_digits=20, decimal_places=9)


class PeriodSerializer(serializers.Serializer[Any]):
    since = serializers.DateField(
        required=False, help_text="In UTC. By default, the first of `until`'s month."
    )
    until = serializers.DateField(required=False, help_text="Included. By default, today.")
    member = serializers.UUIDField(required=False, help_text="Anyone else's needs `audit:read`.")

    def first_day(self, given: dict[str, Any], until: date) -> date:
        return until.replace(day=1)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        until: date = given.get("until", timezone.now().date())
        since: date = given.get("since", self.first_day(given, until))
        if not timedelta(0) <= until - since < timedelta(days=LONGEST_DAYS):
            raise serializers.ValidationError(
                {"since": f"The period must begin by its last day, and be at most {LONGEST_DAYS} days long."}
            )
        return given | {"since": since, "until": until}


class UsageFilter(PeriodSerializer):
    group = serializers.UUIDField(required=False, help_text="Only its members' calls. It needs `audit:read`.")
    session_id = SessionIdField(help_text="Only this session's calls. The period is then a year by default.")

    def first_day(self, given: dict[str, Any], until: date) -> date:
        year_before = date.fromordinal(max(until.toordinal() - LONGEST_DAYS + 1, 1))
        return year_before if given.get("session_id") else super().first_day(given, until)


class UsageExportFilter(UsageFilter):
    by = ChoiceField(["member", "group"], required=False, help_text="`group` needs `audit:read`.")


class SumsSerializer(serializers.Serializer[Any]):
    calls = serializers.IntegerField()
    prompt_tokens = serializers.IntegerField()
    completion_tokens = serializers.IntegerField()
    cached_tokens = serializers.IntegerField(help_text="Prompt tokens read from the provider's cache.")
    cache_write_tokens = serializers.IntegerField(help_text="Prompt tokens written to it.")
    reasoning_tokens = serializers.IntegerField(help_text="Completion tokens spent on reasoning.")
    estimated_tokens = serializers.IntegerField(help_text="Those of calls for which no usage was reported.")
    unpriced_tokens = serializers.IntegerField(help_text="Those that `cost` leaves out, for want of a price.")
    cost = cost_field()


class UsageGroupSerializer(SumsSerializer):
    id = serializers.CharField()
    name = serializers.CharField()


class UsageReportSerializer(serializers.Serializer[Any]):
    since = serializers.DateField()
    until = serializers.DateField()
    currency = serializers.CharField()
    total = SumsSerializer()
    days = UsageGroupSerializer(many=True)
    members = UsageGroupSerializer(many=True)
    groups = UsageGroupSerializer(
        many=True,
        help_text="Calls count in each group that the member was in that day. Empty without `audit:read`.",
    )
    profiles = UsageGroupSerializer(many=True)
    purposes = UsageGroupSerializer(many=True)


class LimitSerializer(serializers.Serializer[Limit]):
    subject = serializers.CharField(
        help_text="`member`, `group`, `tenant`, or `cap` for the operator's limit."
    )
    group = serializers.UUIDField(allow_null=True)
    group_name = serializers.CharField(allow_blank=True)
    measure = serializers.SerializerMethodField(help_text="`tokens` or `cost`.")
    limit = serializers.SerializerMethodField()
    used = serializers.SerializerMethodField()
    percent = serializers.IntegerField()

    def get_measure(self, limit: Limit) -> str:
        return limit.measure.removesuffix("_nanos")

    def get_limit(self, limit: Limit) -> str:
        return self._number(limit, limit.limit)

    def get_used(self, limit: Limit) -> str:
        return self._number(limit, limit.used)

    def _number(self, limit: Limit, value: int) -> str:
        return str(value) if limit.measure == "tokens" else plain(from_nanos(value))


class AllowanceSerializer(serializers.Serializer[Allowance]):
    state = serializers.CharField(help_text="`ok`, `warning` or `exceeded`.")
    message = serializers.CharField(allow_blank=True)
    resets_at = serializers.DateTimeField()
    currency = serializers.SerializerMethodField()
    limits = LimitSerializer(many=True)

    def get_currency(self, allowance: Allowance) -> str:
        return settings.XSESSION_CURRENCY


class QuotaSerializer(serializers.Serializer[Quota]):
    id = serializers.CharField(source="subject", read_only=True)
    group = serializers.UUIDField(
        source="group_id", read_only=True, allow_null=True, help_text="The `id` again, if it is a group's."
    )
    tokens = serializers.IntegerField(min_value=0, max_value=10**15, allow_null=True, required=False)
    cost = NanosField(source="cost_nanos", allow_null=True, required=False)


class UsageViewSet(ActorViewSet):
    read_scope = write_scope = Scope.PROFILES_READ

    @extend_schema(parameters=[UsageFilter], responses=UsageReportSerializer)
    def retrieve(self, request: Request) -> Response:
        """Your own usage or, with `audit:read`, the tenant's."""
        period = self.parse_query(UsageFilter)
        lines = self._lines(period)
        found = report.overview(lines, since=period["since"], until=period["until"])
        return Response(UsageReportSerializer(found).data)

    @extend_schema(parameters=[UsageExportFilter], responses={(200, "text/csv"): OpenApiTypes.STR})
    def export(self, request: Request) -> HttpResponse:
        """One line for each day, member or group, profile and purpose."""
        period = self.parse_query(UsageExportFilter)
        if by_group := period.pop("by", "") == "group":
            self.actor.require(Scope.AUDIT_READ)
        lines = self._lines(period)
        name = f"usage-{'by-group-' * by_group}{period['since']}-{period['until']}.csv"
        return HttpResponse(
            report.as_csv_by_group(lines) if by_group else report.as_csv(lines),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )

    @extend_schema(responses=AllowanceSerializer)
    def allowance(self, request: Request) -> Response:
        """The quotas that apply to you, and how much of each is used this month."""
        return Response(AllowanceSerializer(allowance_of(self.actor.principal.id)).data)

    def _lines(self, period: dict[str, Any]) -> list[report.Line]:
        if session_id := period.pop("session_id", ""):
            period["sessions"] = rows_named(session_id)
        return report.usage_lines(actor=self.actor, **period)


class QuotaViewSet(ActorViewSet):
    read_scope = Scope.AUDIT_READ
    write_scope = Scope.TENANT_WRITE
    serializer_class = QuotaSerializer
    queryset = Quota.objects.none()

    def list(self, request: Request) -> Response:
        return self.page(quotas.list_quotas(actor=self.actor), QuotaSerializer, ordering="-id")

    @extend_schema(parameters=[SUBJECT])
    def partial_update(self, request: Request, id: str) -> Response:
        """Sets monthly limits. Null is no limit, and 0 allows no call."""
        changes = self.parse(QuotaSerializer, partial=True)
        return Response(QuotaSerializer(quotas.set_quota(actor=self.actor, subject=id, changes=changes)).data)

    @extend_schema(parameters=[SUBJECT])
    def destroy(self, request: Request, id: str) -> Response:
        """A member is then under the quota for `members` again."""
        quotas.remove_quota(actor=self.actor, subject=id)
        return Response(status=204)
