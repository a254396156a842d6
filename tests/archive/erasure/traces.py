"""Rows that only a model's habits or a hold would make, and the search of a database for a word."""

import io
from uuid import uuid4

from django.apps import apps
from django.utils import timezone

from archive.models import Import, Omission
from archive.retention.models import GatewayRecord, KeptCopy
from chat.conversations import inventory
from chat.files import blobs
from chat.models import Conversation, Message, Summary, ToolRun


def summarise_and_call(conversation_id, word):
    """Adds a summary of the conversation so far, and a tool call by its last answer."""
    conversation = Conversation.objects.get(pk=conversation_id)
    place = {"tenant_id": conversation.tenant_id, "conversation": conversation}
    last = Message.objects.get(pk=conversation.head_id)
    Summary.objects.create(
        **place,
        status="committed",
        origin="manual",
        from_seq=1,
        through=last,
        through_seq=last.seq,
        text=f"## Goal\n{word}",
        facts=[{"value": word, "text": word, "rank": 1, "carried": True}],
        committed_at=timezone.now(),
    )
    ToolRun.objects.create(
        **place,
        message=last,
        name="look",
        arguments=f'{{"for": "{word}"}}',
        status="completed",
        result={"content": [{"type": "text", "text": word}]},
        result_meta={"word": word},
        ended_at=timezone.now(),
    )


def keep_records(member_id, colleague_id, word):
    record = Import.objects.get(owner=member_id)
    tenant = {"tenant_id": record.tenant_id}
    Omission.objects.create(**tenant, record=record, kind="part", number=9, place=9, name=word)
    with blobs.reserved(record.tenant_id, io.BytesIO(f"Asked about {word}".encode())) as blob:
        files = {"original": blob, "extracted": blob}
        GatewayRecord.objects.create(**tenant, **files, owner_id=member_id, content=word)
        copy = {"kind": "chat.ProjectFile", "written_at": timezone.now(), "values": {"name": word}}
        for owner in (member_id, colleague_id):
            KeptCopy.objects.create(
                **tenant, **files, **copy, object_id=uuid4(), owner_id=owner, author_id=member_id
            )


def kinds_lacking(member_id):
    return [model._meta.label for model in inventory.CONTENT if not inventory.owned_by(model, member_id)]


def tables_with(word):
    return [
        model._meta.label
        for model in apps.get_models()
        if word in str(list(model._base_manager.values_list())).lower()
    ]
