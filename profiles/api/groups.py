from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api.base import UUID_PATTERN, ActorViewSet, ChoiceField
from profiles.api.people import MemberSerializer, matching
from profiles.tenants import group_admin, groups
from profiles.tenants.errors import not_found
from profiles.tenants.models import Group, GroupMember, Principal
from profiles.tenants.scopes import Scope

MEMBER = OpenApiParameter("member", OpenApiTypes.UUID, "path")
MOST_GROUPS = 100


class GroupsField(serializers.ListField):
    """The groups that a row is given to. A list of rows should prefetch them."""

    child = serializers.UUIDField()

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, "max_length": MOST_GROUPS, **kwargs})

    def to_representation(self, data: Any) -> list[str]:
        return [str(group.id) for group in sorted(data.all(), key=lambda group: group.folded_name)]


class GroupSerializer(serializers.Serializer[Group]):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=groups.LONGEST_NAME)
    source = ChoiceField(Group.Source.choices, required=False, help_text="Who keeps its members.")  # type: ignore[assignment]
    external_id = serializers.CharField(
        max_length=256,
        required=False,
        allow_blank=True,
        help_text="Its value in single sign-on's claim, or SCIM's `externalId`.",
    )
    members = serializers.ListField(
        child=serializers.UUIDField(),
        max_length=5000,
        required=False,
        write_only=True,
        help_text="All of its members. `members/` adds or removes one.",
    )
    member_count = serializers.IntegerField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)


class GroupFilter(serializers.Serializer[Any]):
    q = serializers.CharField(required=False, allow_blank=True, max_length=320, help_text="Words of a name.")
    id = serializers.ListField(
        child=serializers.UUIDField(), required=False, max_length=MOST_GROUPS, help_text="Only these."
    )
    member = serializers.UUIDField(required=False, help_text="Only the groups that this member is in.")


class GroupMemberFilter(serializers.Serializer[Any]):
    q = serializers.CharField(required=False, max_length=320, help_text="Words from a name or an address.")


class NewGroupMemberSerializer(serializers.Serializer[Any]):
    member = serializers.UUIDField(source="member_id", help_text="A member or a service.")


class GroupViewSet(ActorViewSet):
    read_scope = Scope.MEMBERS_READ
    write_scope = Scope.TENANT_WRITE
    serializer_class = GroupSerializer
    queryset = Group.objects.none()

    def get_queryset(self) -> QuerySet[Group]:
        members = GroupMember.objects.filter(group=OuterRef("pk"), principal__is_active=True)
        count = members.values("group").annotate(count=Count("*")).values("count")
        return Group.objects.annotate(member_count=Coalesce(Subquery(count), 0))

    def _shown(self, group_id: UUID, status: int = 200) -> Response:
        for group in self.get_queryset().filter(pk=group_id):
            return Response(GroupSerializer(group).data, status=status)
        raise not_found("group")

    @extend_schema(parameters=[GroupFilter])
    def list(self, request: Request) -> Response:
        """The tenant's groups, by name."""
        wanted = GroupFilter(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        words = groups.fold(wanted.validated_data.get("q", "")).split()[:10]
        found = self.get_queryset().filter(*(Q(folded_name__contains=word) for word in words))
        if ids := wanted.validated_data.get("id"):
            found = found.filter(pk__in=ids)
        if member_id := wanted.validated_data.get("member"):
            found = found.filter(pk__in=groups.groups_of(member_id))
        return self.page(found, GroupSerializer, ordering="folded_name")

    def create(self, request: Request) -> Response:
        return self._shown(group_admin.create_group(actor=self.actor, **self.parse(GroupSerializer)).id, 201)

    def retrieve(self, request: Request, id: str) -> Response:
        return self._shown(self.object_id)

    def partial_update(self, request: Request, id: str) -> Response:
        changes = self.parse(GroupSerializer, partial=True)
        group_admin.update_group(actor=self.actor, group_id=self.object_id, changes=changes)
        return self._shown(self.object_id)

    def destroy(self, request: Request, id: str) -> Response:
        """Its members lose what it was given, and keep what they own."""
        group_admin.delete_group(actor=self.actor, group_id=self.object_id)
        return Response(status=204)

    @extend_schema(parameters=[GroupMemberFilter], responses=MemberSerializer(many=True))
    @action(detail=True)
    def members(self, request: Request, id: str) -> Response:
        inside = groups.members_of(group_admin.access_group(self.object_id).id)
        found = Principal.objects.filter(pk__in=inside, is_active=True).select_related("user")
        words = self.parse_query(GroupMemberFilter).get("q", "")
        return self.page(matching(found, words), MemberSerializer, ordering="-created_at")

    @extend_schema(request=NewGroupMemberSerializer, responses={201: MemberSerializer})
    @members.mapping.post
    def add_member(self, request: Request, id: str) -> Response:
        """Adds a member to a group that admins keep. One who is in it already stays."""
        added = group_admin.add_member(
            actor=self.actor, group_id=self.object_id, **self.parse(NewGroupMemberSerializer)
        )
        return Response(MemberSerializer(added).data, status=201)

    @extend_schema(parameters=[MEMBER], responses={204: None})
    @action(detail=True, methods=["delete"], url_path=f"members/(?P<member>{UUID_PATTERN})")
    def remove_member(self, request: Request, id: str, member: str) -> Response:
        """They lose at once what they had only through this group."""
        group_admin.remove_member(actor=self.actor, group_id=self.object_id, member_id=UUID(member))
        return Response(status=204)
