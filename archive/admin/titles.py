"""Titles in the admin. One is often its conversation's first message, so seeing them takes a reason."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import F, Subquery, TextField, Value
from django.http import HttpRequest

from profiles.admin.base import ReadOnlyAdmin, acting
from profiles.tenants.scopes import Scope

SHOWN_FOR = timedelta(hours=1)


def show(request: HttpRequest, *, reason: str) -> None:
    """Records the reason, and shows this browser the titles of this tenant for an hour."""
    actor = acting(request)
    actor.require(Scope.AUDIT_READ)
    actor.audit("conversation.titles_shown", actor.principal.tenant, reason=reason)
    request.session[_session_key(request)] = time.time() + SHOWN_FOR.total_seconds()


def are_shown(request: HttpRequest) -> bool:
    return bool(request.session.get(_session_key(request), 0) > time.time())


def column(request: HttpRequest, title: str | Subquery) -> Any:
    """An annotation that holds the title, or None while titles are hidden."""
    if not are_shown(request):
        return Value(None, output_field=TextField())
    return F(title) if isinstance(title, str) else title


def label(title: str | None, conversation_id: object) -> str:
    """Names a conversation by what `column` gave."""
    return f"Conversation {str(conversation_id)[:8]}" if title is None else title or "Untitled"


class TitledAdmin(ReadOnlyAdmin):
    """A page that names conversations. While titles are hidden, it offers to show them."""

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().changelist_view(
            request, {"titles_hidden": not are_shown(request), **(extra_context or {})}
        )


def _session_key(request: HttpRequest) -> str:
    return f"titles_until:{acting(request).principal.id}"
