"""What a group has been given, which spans the packages."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from archive.retention.models import Policy
from chat.models import Prompt, Quota, Share, ToolServer
from profiles.api import groups
from profiles.models import Profile
from profiles.tenants.group_admin import access_group
from profiles.tenants.models import Group
from profiles.tenants.scopes import Scope

MOST_NAMED = 20
NAMED = ("profile", "tool_server", "policy")
"""The kinds that admins manage. The names of the others are members' text, which an admin does not see."""


class GivenKindSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="Such as `profile` or `conversation`.")
    count = serializers.IntegerField()
    names = serializers.ListField(
        child=serializers.CharField(), help_text=f"Up to {MOST_NAMED}, of the kinds that admins manage."
    )


class GivenSerializer(serializers.Serializer[Any]):
    given = GivenKindSerializer(many=True)


def _given(group: Group) -> dict[str, QuerySet[Any]]:
    shares = Share.objects.filter(group=group)
    return {
        "profile": Profile.objects.filter(groups=group),
        "tool_server": ToolServer.objects.filter(groups=group),
        "prompt": Prompt.objects.filter(groups=group),
        "project": shares.exclude(project=None),
        "session": shares.exclude(session=None),
        "conversation": shares.exclude(conversation=None),
        "quota": Quota.objects.filter(group=group),
        "policy": Policy.objects.filter(group_id=group.id),
    }


class GroupViewSet(groups.GroupViewSet):
    @extend_schema(responses=GivenSerializer)
    @action(detail=True)
    def given(self, request: Request, id: str) -> Response:
        """What the group has been given, and so what its members would lose with it. For admins."""
        self.actor.require(Scope.TENANT_WRITE)
        found = []
        for kind, rows in _given(access_group(self.object_id)).items():
            if count := rows.count():
                names = (
                    rows.order_by("name").values_list("name", flat=True)[:MOST_NAMED] if kind in NAMED else []
                )
                found.append({"kind": kind, "count": count, "names": names})
        return Response(GivenSerializer({"given": found}).data)
