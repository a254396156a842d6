from django.contrib import admin
from django.contrib.auth.models import Group

from profiles.audit.models import Entry
from profiles.tenants.admin_base import ReadOnlyAdmin
from profiles.tenants.models import Invitation, Principal, Token

admin.site.unregister(Group)


@admin.register(Principal)
class MemberAdmin(ReadOnlyAdmin):
    fields = list_display = ("user", "role", "is_active", "entered_at", "created_at")
    list_filter = ("role", "is_active")
    list_select_related = ("user",)
    search_fields = ("user__email", "user__name")
    ordering = ("user__email",)


@admin.register(Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    fields = list_display = ("email", "role", "invited_by", "expires_at")
    list_select_related = ("invited_by__user",)
    ordering = ("-created_at",)


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ("name", "principal", "prefix", "last_used_at", "expires_at", "revoked_at")
    fields = ("id", *list_display, "scopes", "created_at")
    list_select_related = ("principal__user",)
    ordering = ("-created_at",)


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin):
    list_display = ("seq", "created_at", "action", "actor", "object_type", "details", "address")
    fields = (*list_display, "object_id", "reason", "hash")
    list_filter = ("action", "created_at")
    search_fields = ("actor", "object_id", "details")
    ordering = ("-seq",)
