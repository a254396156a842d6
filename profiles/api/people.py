from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from profiles.api.base import ActorViewSet, ChoiceField
from profiles.tenants import invitations, members, password_links
from profiles.tenants.models import Invitation, Principal
from profiles.tenants.scopes import Role, Scope


class MemberSerializer(serializers.Serializer[Principal]):
    id = serializers.UUIDField(read_only=True)
    email = serializers.EmailField(source="user.email", read_only=True)
    name = serializers.CharField(source="user.name", read_only=True)
    role = ChoiceField(Role.choices)
    awaiting_link_since = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="Set until the link from `xsession adduser` is used."
    )
    created_at = serializers.DateTimeField(read_only=True)


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.URLField(read_only=True)


class InvitationSerializer(serializers.Serializer[Invitation]):
    id = serializers.UUIDField(read_only=True)
    email = serializers.EmailField(max_length=254)
    role = ChoiceField(Role.choices, default=Role.MEMBER)
    expires_at = serializers.DateTimeField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(help_text="Shown only here.")


class MemberViewSet(mixins.ListModelMixin, ActorViewSet):
    read_scope = Scope.MEMBERS_READ
    write_scope = Scope.TENANT_WRITE
    serializer_class = MemberSerializer
    queryset = Principal.objects.none()

    def get_queryset(self) -> QuerySet[Principal]:
        return members.active_members()

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(MemberSerializer(members.access_member(self.object_id)).data)

    def partial_update(self, request: Request, id: str) -> Response:
        member = members.change_role(
            actor=self.actor, member_id=self.object_id, **self.parse(MemberSerializer)
        )
        return Response(MemberSerializer(member).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Removes the member, revokes their tokens and closes their sockets. What they own is kept."""
        members.remove_member(actor=self.actor, member_id=self.object_id)
        return Response(status=204)

    @extend_schema(request=None, responses=LinkSerializer)
    @action(detail=True, methods=["post"], url_path="password-link")
    def password_link(self, request: Request, id: str) -> Response:
        """A set-password link, for a member who belongs to no other tenant."""
        link = password_links.member_password_link(actor=self.actor, member_id=self.object_id)
        return Response({"link": link})


class InvitationViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ActorViewSet):
    read_scope = write_scope = Scope.TENANT_WRITE
    serializer_class = InvitationSerializer
    queryset = Invitation.objects.none()

    def get_queryset(self) -> QuerySet[Invitation]:
        return Invitation.objects.all()

    @extend_schema(responses={201: NewInvitationSerializer})
    def create(self, request: Request) -> Response:
        invitation, link = invitations.invite(actor=self.actor, **self.parse(InvitationSerializer))
        return Response({**InvitationSerializer(invitation).data, "link": link}, status=201)

    def destroy(self, request: Request, id: str) -> Response:
        invitations.revoke_invitation(actor=self.actor, invitation_id=self.object_id)
        return Response(status=204)
