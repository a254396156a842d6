from django.contrib import admin

from profiles.admin.base import ReadOnlyAdmin
from profiles.models import Profile


@admin.register(Profile)
class ProfileAdmin(ReadOnlyAdmin):
    list_display = ("name", "owner", "model", "base_url", "shared", "for_groups", "is_default")
    fields = (*list_display, "context_window", "max_output_tokens", "tools", "created_at")
    list_filter = ("shared", "for_groups")
    list_select_related = ("owner__user",)
    ordering = ("name",)
