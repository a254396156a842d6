"""Imports a person's ratings of the answers in one of their conversations."""

import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db import transaction

from archive.imports.foreign import text, time_of
from chat.models import Conversation, Rating


@transaction.atomic
def store(conversation: Conversation, entries: Iterable[dict[str, Any]]) -> int:
    """Adds those that are not here, and counts them. The admins here are sent none of their text."""
    added = 0
    for listed in entries:
        with suppress(ValueError):
            values = {
                "tenant_id": conversation.tenant_id,
                "conversation": conversation,
                "value": Rating.Value(text(listed.get("value"))),
                "model": text(listed.get("model"))[:200],
                "comment": text(listed.get("comment")),
                "created_at": time_of(listed.get("created_at")) or conversation.updated_at,
            }
            message_id = uuid.uuid5(conversation.id, uuid.UUID(text(listed.get("message_id"))).hex)
            added += Rating.objects.get_or_create(
                values, principal_id=conversation.owner_id, message_id=message_id
            )[1]
    return added
