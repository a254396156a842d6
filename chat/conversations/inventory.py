"""Every kind of content that a person can make, and the hook that runs before any is changed or deleted.

A test fails for a model that is neither listed here as content nor, with the reason, as holding none.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet
from django.dispatch import Signal

from chat import models

content_changing = Signal()
"""Sent in the change's transaction, with the `row` as it still is and the `fields` that will change.

`fields` is None for a deletion, which is announced for the row asked for and not for those under it.
A receiver may keep a copy, or raise `Refusal`.
"""


@dataclass(frozen=True)
class Content:
    owner: str
    """The lookup from a row to the principal whose content it is."""
    fields: tuple[str, ...]
    """The columns that hold the content, or point at it."""
    dated: bool = True
    """A row's `created_at` says when someone wrote it, and its conversation's last message does not."""


CONTENT: dict[type[Model], Content] = {}
NOT_CONTENT: dict[str, str] = {
    "chat.Blob": "the bytes that attachments and project files point at; they go with their last reference",
    "chat.BlobReservation": "an upload under way",
    "chat.Event": "ids of rows that changed",
    "chat.Delivery": "ids of what a webhook was told",
    "chat.Job": "work under way",
    "chat.Mail": "our own words, until they are sent",
    "chat.MailChoice": "a setting",
    "chat.Notification": "ids of what waits for someone",
    "chat.Webhook": "a setting",
    "chat.Mark": "digests of messages",
    "chat.GroupOffset": "sums of usage",
    "chat.Meter": "sums of usage",
    "chat.ModelCall": "usage",
    "chat.Backlog": "the search index, made from messages",
    "chat.FileText": "the search index, made from files",
    "chat.IndexedFile": "the search index, made from files",
    "chat.Passage": "the search index, made from messages",
    "chat.Sketch": "the search index, made from messages",
    "chat.Source": "the search index, made from messages",
    "chat.Vector": "the search index, made from messages",
    "chat.MemorySettings": "a setting",
    "chat.PromptGroup": "who has access",
    "chat.Quota": "a setting",
    "chat.Removal": "says that the index needs scrubbing",
    "chat.Share": "who has access",
    "chat.StorageCount": "a sum of sizes",
    "chat.ToolLink": "a credential, and what a tool server lists",
    "chat.ToolServer": "a setting",
    "chat.ToolServerGroup": "who has access",
    "chat.Turn": "the status of an answer",
}
"""By label. Nothing in the apps of `profiles` is content: they hold people, credentials and settings."""


def register(model: type[Model], *, owner: str, fields: str, dated: bool = True) -> None:
    CONTENT[model] = Content(owner, tuple(fields.split()), dated and owner != _OF_CONVERSATION)


def owned_by(model: Any, principal_id: UUID) -> QuerySet[Any]:
    """One person's rows of one kind of content."""
    found: QuerySet[Any] = model.objects.filter(**{CONTENT[model].owner: principal_id})
    return found


def before_change(row: Model, changes: Mapping[str, Any]) -> None:
    """Announces a change to a stored row, if it changes any of its content. Call it before setting them.

    A conversation's project and session count, since they are part of what the model was told.
    """
    held = (*CONTENT[type(row)].fields, "project_id", "logical_session_id")
    fields = [name for name, value in changes.items() if name in held and getattr(row, name) != value]
    if fields and not row._state.adding:
        content_changing.send(type(row), row=row, fields=fields)


def before_delete(row: Model) -> None:
    content_changing.send(type(row), row=row, fields=None)


_OF_CONVERSATION = "conversation__owner"
register(models.Conversation, owner="owner", fields="title system_prompt", dated=False)
register(models.Message, owner=_OF_CONVERSATION, fields="content reasoning tool_calls attachments")
register(models.Summary, owner=_OF_CONVERSATION, fields="text facts prompt")
register(models.Rule, owner=_OF_CONVERSATION, fields="text")
register(models.PersonalRule, owner="owner", fields="text")
register(models.ToolRun, owner=_OF_CONVERSATION, fields="arguments result")
register(models.Attachment, owner=_OF_CONVERSATION, fields="name warnings original extracted")
register(models.Project, owner="owner", fields="name system_prompt rules")
register(models.ProjectFile, owner="project__owner", fields="name warnings original extracted")
register(models.Prompt, owner="owner", fields="name text")
register(models.Rating, owner="principal", fields="comment")
register(models.LogicalSession, owner="creator", fields="label objective status progress")
register(models.SessionReport, owner="author", fields="summary")
