from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.http import url_has_allowed_host_and_scheme

from archive.admin import filters, listing, titles
from archive.policies.transcripts import read_conversation, read_file
from archive.services import archive_conversation
from chat.files.extraction import tidy_name
from chat.models import Conversation
from profiles.admin.base import acting
from profiles.admin.forms import ReasonForm, ask, row_action
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

Status = Conversation.Status


class ReadForm(ReasonForm):
    after = forms.IntegerField(label="Start after message number", min_value=0, max_value=2**62, initial=0)
    file = forms.UUIDField(required=False, widget=forms.HiddenInput)


@row_action(
    "Archive",
    explanation="It leaves its owner's list and search. The owner can still read it, and restore it.",
    applies=lambda row: row.status == Status.ACTIVE,
)
def archive(actor: Actor, row: Conversation, reason: str) -> str:
    archive_conversation(actor=actor, conversation_id=row.id, reason=reason)
    return "being archived."


STATE = filters.choice_filter(
    "state",
    lambda: {
        "active": ("Active", Q(status=Status.ACTIVE)),
        "archived": ("Archived", Q(status=Status.ARCHIVED)),
        "moving": ("Archiving or restoring", Q(status__in=[Status.ARCHIVING, Status.RESTORING])),
    },
)


@admin.register(Conversation)
class ConversationAdmin(listing.ConversationListing):
    position = 11
    explanation = "Everyone's, live and archived. Reading one asks for a reason, and is recorded."
    list_display = ("conversation_title", "owned_by", "session", "message_count", "idle", "size", "state")
    readonly_fields = fields = ("identifier", *list_display[1:], "created_at")
    list_filter = (
        STATE,
        filters.HELD,
        filters.age_filter("time idle", "updated_at"),
        filters.SIZE,
        filters.owner_filter("owner"),
    )
    actions = (archive, listing.restore, listing.hold, listing.delete)
    ordering = ("-updated_at",)

    @admin.display(description="Idle for", ordering="-updated_at")
    def idle(self, row: Conversation) -> str:
        return listing.days_since(row.updated_at)

    def state(self, row: Any) -> str:
        return listing.badges((row.get_status_display(), ""), *[("Legal hold", "danger")] * row.held)

    def get_urls(self) -> list[URLPattern]:
        read = self.admin_site.admin_view(self.read_view)
        return [
            path("titles/", self.admin_site.admin_view(self.titles_view), name="chat_conversation_titles"),
            path("<str:object_id>/read/", read, name="chat_conversation_read"),
            *super().get_urls(),
        ]

    def titles_view(self, request: HttpRequest) -> HttpResponse:
        """Asks why titles are needed, and goes back to the page that lacked them."""
        form = ReasonForm(request.POST or None)
        if not form.is_valid():
            explanation = (
                "A title is often the first message. They show for an hour, and your reason is kept."
            )
            return ask(
                self, request, title="Show titles", explanation=explanation, form=form, submit="Show titles"
            )
        titles.show(request, reason=form.cleaned_data["reason"])
        back = request.GET.get("next", "")
        ours = (
            back.startswith("/admin/") and back.isprintable() and url_has_allowed_host_and_scheme(back, None)
        )
        return redirect(back if ours else self.url("changelist"))

    def read_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        """Gives a page of messages or a file. Each is a POST with the reason, so none goes unrecorded."""
        row = self.row(request, object_id)
        form = ReadForm(request.POST or None)
        if form.is_valid():
            actor, reason = acting(request), form.cleaned_data["reason"]
            try:
                if key := form.cleaned_data["file"]:
                    name, file = read_file(actor=actor, conversation_id=row.id, key=key, reason=reason)
                    return FileResponse(
                        file,
                        as_attachment=True,
                        filename=tidy_name(name),
                        content_type="application/octet-stream",
                    )
                after = form.cleaned_data["after"]
                page = read_conversation(actor=actor, conversation_id=row.id, reason=reason, after=after)
            except Refusal as refusal:
                form.add_error(None, refusal.message)
            else:
                row.shown_title = row.title
                template = "admin/retention/transcript.html"
                return ask(self, request, template=template, title=self.name_of(row), page=page, form=form)
        return ask(
            self,
            request,
            title="Read a conversation",
            explanation=f"You are about to read {self.name_of(row)}. Your name and reason are recorded.",
            form=form,
            submit="Read it",
        )
