"""What a conversation consists of. Archive, restore, journal, recovery and deletion all follow this.

The names below are the stored format. A field or a section may be added, since a file that lacks it is
read with the defaults. To rename or remove one takes a new format version.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import models
from django.utils import timezone

from chat.models import (
    Attachment,
    Conversation,
    Message,
    ModelCall,
    Rule,
    Summary,
    ToolRun,
    Turn,
)
from chat.search import sources
from chat.tools import runs
from profiles.tenants.models import PublicRow

Shape = type | list["Shape"] | dict[str, "Shape"]
EVERY_KEY = "*"


@dataclass(frozen=True)
class Section:
    name: str
    """Its key in an archive."""
    type: str
    """The `type` of its lines in a journal."""
    model: Any
    """None if its records are not rows."""
    fields: str
    order: str = "created_at"
    stays: bool = False
    """The rows are copied into an archive, but outlive it and the conversation."""
    outside: Mapping[str, Any] = field(default_factory=dict)
    """Describes those of its fields that are no column of the model, because they lie in the storage."""
    # The rest serves a recovery, whose file may be cut short, or edited.
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    """What the JSON fields must hold."""
    anchor: str = ""
    """The pointer without whose target a row is left out. Any other is cleared."""
    settle: Callable[[Any], None] | None = None
    """Ends work that was under way when the file was written."""

    @property
    def names(self) -> list[str]:
        return self.fields.split()


def _settle_turn(turn: Turn) -> None:
    if turn.status in Turn.LIVE:
        turn.status, turn.ended_at = Turn.Status.INTERRUPTED, turn.started_at or turn.created_at
        turn.error_code, turn.error_message = "interrupted", "The journal was written during this answer."


def _settle_message(message: Message) -> None:
    message.sources = sources.own_only(message.sources)


def _settle_summary(summary: Summary) -> None:
    if summary.status == Summary.Status.PREPARING:
        summary.status, summary.error_code = Summary.Status.FAILED, "interrupted"
        summary.error_message = "The journal was written before this summary was."


def _settle_tool_run(run: ToolRun) -> None:
    """A copy must never send a call that its original may send, or has sent."""
    if not run.result or run.status in ToolRun.OPEN:
        runs.give_up(run, "The journal was written before it ended.")
    run.ended_at = run.ended_at or run.created_at


CONVERSATION = Section(
    "conversation",
    "conversation",
    Conversation,
    "id title owner profile system_prompt head last_turn last_seq last_rule correction compact_failures "
    "project compact_from_seq session_id tool_servers disabled_tools loaded_tools session_tools has_files "
    "pinned memory recallable find_rules reasoning_effort known_session_ids several_authors "
    "created_at updated_at",
    shapes={
        "correction": {"model": str, "ratio": float, "overhead": int, "through_seq": int},
        "tool_servers": [UUID],
        "disabled_tools": {EVERY_KEY: [str]},
        "loaded_tools": [str],
        "known_session_ids": [str],
    },
)
MESSAGES = Section(
    "messages",
    "message",
    Message,
    "seq parent id turn created_at tokens on_path partial pinned profile_id model provider_fields tool_calls "
    "tool_call_id attachments sources role author_id author_name reasoning content",
    order="seq",
    shapes={
        "tool_calls": [{"id": str, "name": str, "arguments": str}],
        "provider_fields": dict,
        "sources": [dict],
        "attachments": [
            {"id": UUID, "name": str, "kind": str, "media_type": str, "size": int, "characters": int}
        ],
    },
    settle=_settle_message,
)
ATTACHMENTS = Section(
    "attachments",
    "attachment",
    Attachment,
    "id created_at key message name kind media_type size characters warnings text",
    shapes={"warnings": [str]},
    outside={"text": models.TextField(blank=True)},
    anchor="message",
)
# A file as it was uploaded, in numbered pieces of base64.
ATTACHMENT_PARTS = Section(
    "attachment_parts",
    "attachment_part",
    None,
    "id created_at attachment number data",
    outside={
        "id": models.UUIDField(),
        "created_at": models.DateTimeField(default=timezone.now),
        "attachment": models.UUIDField(),
        "number": models.PositiveIntegerField(),
        "data": models.TextField(),
    },
)
# Messages come last, so that a journal that was cut has the rules and summaries for those that it has.
SECTIONS = (
    Section(
        "usage",
        "usage",
        ModelCall,
        "turn_id created_at principal profile_id model purpose estimated cached_tokens "
        "cache_write_tokens reasoning_tokens prompt_tokens completion_tokens",
        stays=True,
    ),
    Section(
        "turns",
        "turn",
        Turn,
        "id created_at started_at ended_at principal profile_id status finish_reason error_code "
        "error_message idempotency_key request_digest steps tool_calls notices usage_estimated "
        "cached_tokens cache_write_tokens reasoning_tokens prompt_tokens completion_tokens",
        shapes={"notices": [{"code": str, "message": str}]},
        settle=_settle_turn,
    ),
    Section(
        "summaries",
        "summary",
        Summary,
        "id created_at status origin base from_seq through through_seq text facts gates prompt source_tokens "
        "model error_code error_message committed_at rolled_back",
        shapes={
            "facts": [{"value": str, "text": str, "rank": int, "carried": bool}],
            "gates": [{"name": str, "passed": bool, "detail": str}],
        },
        anchor="through",
        settle=_settle_summary,
    ),
    Section(
        "rules",
        "rule",
        Rule,
        "id created_at number message seq text edited dropped replaces nominated",
        order="number",
        shapes={"replaces": [int]},
        anchor="message",
    ),
    Section(
        "tool_runs",
        "tool_run",
        ToolRun,
        "id created_at turn message position result_message server_id server_name name arguments app_uri "
        "status result started_by decided_by started_at ended_at",
        shapes={"result": {"content": [{"type": str}]}},
        anchor="message",
        settle=_settle_tool_run,
    ),
    ATTACHMENTS,
    ATTACHMENT_PARTS,
    MESSAGES,
)
MOVED = tuple(section for section in SECTIONS if section.model and not section.stays)
MOVED_MODELS: frozenset[type[PublicRow]] = frozenset(section.model for section in MOVED)
BY_NAME = {section.name: section for section in (CONVERSATION, *SECTIONS)}
BY_TYPE = {section.type: section for section in (CONVERSATION, *SECTIONS)}

LEFT_OUT = {
    "chat.Conversation.status": "says where the conversation is, not what it holds",
    "chat.Conversation.last_event": "events are not kept",
    "chat.Conversation.client": "belongs to one request through the gateway",
    "chat.Conversation.origin": "says what the owner has imported",
    "chat.Conversation.logical_session": "follows from `session_id`, for whoever owns the conversation",
    "chat.Conversation.offered_to": "an offer is of this conversation, and of no copy",
    "chat.ModelCall.logical_session_id": "the row stays",
    "chat.Turn.question_id": "only serves to retry the turn",
    "chat.Turn.previous_head_id": "only serves to retry the turn",
    "chat.Turn.usual_profile_id": "only serves to retry the turn",
    "chat.ModelCall.settled": "the row stays",
    "chat.Attachment.extracted": "its content is carried, as the record's `text`",
    "chat.Attachment.original": "its content is carried, as `attachment_parts`",
    "chat.Share": "stays on record, and goes with a deletion",
    "chat.Rating": "belongs to the person who rated; stays on record, and goes with a deletion",
    "chat.Mark": "an index of the messages; removed with them, and made again from them",
    "chat.ToolRun.result_meta": "tool servers put credentials there",
    "chat.ModelCall.id": "the row stays, so nothing needs its id, which would be 3% of an archive",
    "chat.ModelCall.cost_nanos": "prices are the tenant's own, and the row stays",
    "chat.Event": "holds ids only; removed with the rows that it names",
    "chat.Notification": "holds ids only, and tells of a deletion too",
    "chat.Job": "work under way; ended before a move or a deletion",
    "chat.Source": "the search index; removed with the messages, and made again from them",
    "chat.Passage": "the search index",
    "archive.Archive": "describes the file",
    "archive.ImportLink": "stays on record, and goes with a deletion",
    "archive.Omission": "part of an import's account; stays on record, and goes with a deletion",
    "retention.Authorship": "stays on record, and goes with a deletion",
    "retention.KeptCopy": "what a hold kept; stays on record, and goes with a deletion",
    "cases.Hit": "belongs to a case; stays while it is archived, and goes with a deletion",
    "retention.Hold": "names the conversation by id, and stays on record",
    "retention.Review": "its place in the review queue; goes with a restore or a deletion",
}
"""Every other model or field that is tied to a conversation, and why. A test holds that none is missing."""
