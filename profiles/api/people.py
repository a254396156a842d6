from typing import Any

from django.db.models import Q, QuerySet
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
    email = serializers.SerializerMethodField(help_text="Empty for a service.")
    name = serializers.SerializerMethodField()
    role = ChoiceField(Role.choices)
    awaiting_link_since = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="Set until the link from `xsession adduser` is used."
    )
    created_at = serializers.DateTimeField(read_only=True)

    def get_email(self, member: Principal) -> str:
        return member.user.email if member.user else ""

    def get_name(self, member: Principal) -> str:
        return member.user.name if member.user else member.service_name


class MemberFilter(serializers.Serializer[Any]):
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=320, help_text="Words from a name or an address."
    )
    id = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=100,
        help_text="Only these, who may also be services or former members.",
    )
    services = serializers.BooleanField(required=False, help_text="True lists the services too.")
    former = serializers.BooleanField(
        required=False, help_text="True lists those who have left instead. It needs `audit:read`."
    )


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.URLField(read_only=True)


class MailedSerializer(serializers.Serializer[Any]):
    mailed = serializers.BooleanField(read_only=True)


class InvitationSerializer(serializers.Serializer[Invitation]):
    id = serializers.UUIDField(read_only=True)
    email = serializers.EmailField(max_length=254)
    role = ChoiceField(Role.choices, default=Role.MEMBER)
    expires_at = serializers.DateTimeField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(help_text="Shown only here.")
    mailed = serializers.BooleanField(help_text="Whether it is also mailed to the address.")


def matching(found: QuerySet[Principal], words: str) -> QuerySet[Principal]:
    """Those with each of the words in their name or address."""
    for word in words.split()[:10]:
        named = Q(user__name__icontains=word) | Q(service_name__icontains=word)
        found = found.filter(named | Q(user__email__icontains=word))
    return found


class MemberViewSet(ActorViewSet):
    read_scope = Scope.MEMBERS_READ
    write_scope = Scope.TENANT_WRITE
    serializer_class = MemberSerializer
    queryset = Principal.objects.none()

    @extend_schema(parameters=[MemberFilter])
    def list(self, request: Request) -> Response:
        wanted = MemberFilter(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        found = Principal.objects.select_related("user")
        if ids := wanted.validated_data.get("id"):
            found = found.filter(pk__in=ids)
        elif wanted.validated_data.get("former"):
            self.actor.require(Scope.AUDIT_READ)
            found = found.filter(is_active=False, user__isnull=False)
        elif wanted.validated_data.get("services"):
            found = found.filter(is_active=True)
        else:
            found = members.active_members()
        found = matching(found, wanted.validated_data.get("q", ""))
        return self.page(found, MemberSerializer, ordering="-created_at")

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

    @extend_schema(request=None, responses={200: LinkSerializer, 202: MailedSerializer})
    @action(detail=True, methods=["post"], url_path="password-link")
    def password_link(self, request: Request, id: str) -> Response:
        """A set-password link, for a member who belongs to no other tenant. With mail, only they get it."""
        link = password_links.member_password_link(actor=self.actor, member_id=self.object_id)
        return Response({"link": link}) if link else Response({"mailed": True}, status=202)


class InvitationViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ActorViewSet):
    read_scope = write_scope = Scope.TENANT_WRITE
    serializer_class = InvitationSerializer
    queryset = Invitation.objects.none()

    def get_queryset(self) -> QuerySet[Invitation]:
        return Invitation.objects.all()

    @extend_schema(responses={201: NewInvitationSerializer})
    def create(self, request: Request) -> Response:
        invitation, link, mailed = invitations.invite(actor=self.actor, **self.parse(InvitationSerializer))
        return Response({**InvitationSerializer(invitation).data, "link": link, "mailed": mailed}, status=201)

    def destroy(self, request: Request, id: str) -> Response:
        invitations.revoke_invitation(actor=self.actor, invitation_id=self.object_id)
        return Response(status=204)
