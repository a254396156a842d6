"""Building a request reads the summary and the tail, however long the history is."""

from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.models import Conversation, Message
from tests.chat.context.talk import Talk

NEW_ID = {"sqlite": "lower(hex(randomblob(16)))", "postgresql": "gen_random_uuid()"}


def lengthen(talk, person, messages):
    """Copies of the first message, made in SQL because the ORM would take many seconds."""
    first = talk.add("user", "and then?")
    made = {"id": NEW_ID[connection.vendor], "seq": "n", "parent_id": NEW_ID[connection.vendor]}
    columns = [field.column for field in Message._meta.concrete_fields]
    with connection.cursor() as cursor, person.scope():
        cursor.execute(
            f"INSERT INTO chat_message ({', '.join(columns)}) "
            "WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < %s) "
            f"SELECT {', '.join(made.get(name, name) for name in columns)} "
            "FROM chat_message, numbers WHERE id = %s",
            [messages, first["id"].replace("-", "")],
        )
        head = Message.objects.get(conversation=talk.id, seq=messages)
        Conversation.objects.filter(pk=talk.id).update(last_seq=messages, head=head)
    talk.add("user", "Never use tabs.", pinned=True)
    talk.fill(1)


def cost(talk, route):
    """Queries and, where the database tells, thousands of its own instructions."""
    counts = Counter()
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: counts.update(["work"]), 1000)
    with CaptureQueriesContext(connection) as queries:
        talk.get(route)
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(None, 0)
    return len(queries), counts["work"]


@pytest.fixture
def talks(team):
    made = {messages: Talk.in_process(team.member) for messages in (100, 100_000)}
    for messages, talk in made.items():
        lengthen(talk, team.member, messages)
    return made


def test_the_queries_are_the_same_at_100_and_100_000_messages(talks):
    for talk in talks.values():
        # Or only the long one, which hides messages, would run recall.
        talk.api.patch(talk.route, memory="personal")
    for route in ("request/", "context/", "messages/?versions=true"):
        (few, _), (many, work) = cost(talks[100], route), cost(talks[100_000], route)
        assert few == many, route
        # Any walk over the history takes several instructions a row.
        assert work < 100, route
