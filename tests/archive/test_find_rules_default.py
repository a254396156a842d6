"""A principal's choice not to find rules holds for the chats that it forks from others or imports."""

import io
from contextlib import ExitStack

from archive.imports import their_conversations
from archive.imports.foreign import Bit, Foreign, Node
from archive.imports.zip_members import Members
from chat.models import Conversation, Rule
from profiles.tenants.models import Principal

RULE = "Never use Docker in this project."


def test_it_holds_for_a_readers_fork_and_for_an_import(team):
    id, reader = team.member.create("conversations/")["id"], team.teammate
    team.member.create(f"conversations/{id}/messages/", role="user", content=RULE)
    team.member.create(f"conversations/{id}/shares/", member=None)
    with reader.scope():
        Principal.objects.filter(pk=reader.principal.id).update(find_rules=False)
        reader.principal.refresh_from_db()
        foreign = Foreign("Claude", "key", "Title", [Node("1", "", [Bit("user", RULE)])])
        their_conversations.store(
            reader.principal, foreign, Members(io.BytesIO(), ExitStack()), lambda entry: None
        )

    reader.create(f"conversations/{id}/fork/")

    with reader.scope():
        assert [each.find_rules for each in Conversation.objects.filter(owner=reader.principal)] == [
            False
        ] * 2
        assert [str(rule.conversation_id) for rule in Rule.objects.all()] == [id]
