"""A long conversation as compaction leaves it: a summary every 50 messages, and 50 after the last."""

import random
from pydoc_data.topics import topics

from django.db import connection, transaction
from django.utils import timezone

from chat.conversations import ledger
from chat.core.tokens import estimate_message
from chat.models import Message, Summary
from tests.support.model import SUMMARY

EVERY = 50


@transaction.atomic
def fill(conversation, count):
    prose, chance = " ".join(topics.values()).split(), random.Random(1)
    messages, summaries = [], []
    for number in range(count):
        start, (role, length) = (
            chance.randrange(len(prose) - 150),
            [("user", 30), ("assistant", 150)][number % 2],
        )
        message = ledger.new_message(conversation, role=role, content=" ".join(prose[start : start + length]))
        message.tokens = estimate_message(ledger.to_core(message))
        messages.append(message)
        conversation.head_id, conversation.last_seq = message.id, message.seq
    for through in messages[EVERY - 1 : -1 : EVERY]:
        summaries.append(
            Summary(
                tenant_id=conversation.tenant_id,
                conversation=conversation,
                status=Summary.Status.COMMITTED,
                origin=Summary.Origin.AUTOMATIC,
                from_seq=through.seq - EVERY + 1,
                through=through,
                through_seq=through.seq,
                text=SUMMARY,
                committed_at=timezone.now(),
            )
        )
    Message.objects.bulk_create(messages, batch_size=1000)
    Summary.objects.bulk_create(summaries, batch_size=1000)
    conversation.save()
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would within a minute
