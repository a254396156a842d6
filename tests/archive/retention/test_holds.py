import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.db import connection, models

from archive.deletion import delete_conversation
from archive.holds.holds import lift_hold, place_hold
from archive.models import Archive
from archive.retention.models import Hold, Review
from chat.models import Conversation, Message
from profiles.tenants.errors import Refusal
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, HOLDS, act, status


@pytest.mark.parametrize("covers", ["conversation", "member", "tenant"])
def test_a_hold_blocks_every_way_to_delete_until_it_is_lifted(team, covers):
    live, archived = desk.chat(team.member), desk.archived_chat(team.member)
    if covers == "conversation":
        assert act(team.admin, CONVERSATIONS, "hold", live, archived) == "2 put on legal hold."
    else:
        whom = team.member.principal.id if covers == "member" else "tenant"
        desk.submit(team.admin, f"{HOLDS}/add", covers=whom, reason="Case 7")
    [archive] = team.member.api.get("/api/v1/archives/").json()["results"]
    for path in (f"conversations/{live}", f"conversations/{archived}", f"archives/{archive['id']}"):
        refused = team.member.api.delete(f"/api/v1/{path}/")
        assert (refused.status_code, refused.json()["code"]) == (409, "legal_hold")
        assert "Case 7" not in refused.text
    assert act(team.owner, CONVERSATIONS, "delete", live, archived).startswith("2 refused. A legal hold")
    assert team.owner.api.delete(f"/api/v1/members/{team.member.principal.id}/").status_code == 204
    assert (status(team.admin, live), status(team.admin, archived)) == ("active", "archived")
    assert desk.trail(team.auditor, live)[-2:] == [
        ("member", "conversation.deletion_blocked"),
        ("owner", "conversation.deletion_blocked"),
    ]

    others = [(person, desk.chat(person)) for person in (team.teammate, team.outsider)]
    codes = [person.api.delete(f"/api/v1/conversations/{id}/").status_code for person, id in others]
    assert codes == [409 if covers == "tenant" else 204, 204]

    act(team.owner, HOLDS, "lift", *(hold.pk for hold in desk.listed(team.owner, HOLDS)))
    assert act(team.owner, CONVERSATIONS, "delete", live, archived) == "2 deleted."
    assert (status(team.admin, live), status(team.admin, archived)) == (None, None)


def test_lifting_one_hold_leaves_the_other(team):
    id = desk.chat(team.member)
    with team.admin.scope():
        first = place_hold(actor=team.admin.actor, reason="One", conversation_id=id)
        place_hold(actor=team.admin.actor, reason="Two", member_id=team.member.principal.id)
        lift_hold(actor=team.admin.actor, hold_id=first.id, reason="Settled")
    assert team.member.api.delete(f"/api/v1/conversations/{id}/").status_code == 409


def test_no_cascade_reaches_what_a_hold_keeps():
    cascades = {
        (model, field.related_model)
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if field.is_relation and field.remote_field.on_delete is models.CASCADE
    }
    assert (Review, Conversation) in cascades
    assert [pair for pair in cascades if pair[0] in {Conversation, Message, Archive, Hold}] == []


def test_a_hold_and_a_deletion_at_once_never_both_succeed(transactional_db, team):
    together = threading.Barrier(2)

    def attempt(service, **arguments):
        together.wait()
        try:
            with team.admin.scope():
                service(**arguments)
        except Refusal:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            id = desk.chat(team.member)
            deleted = pool.submit(attempt, delete_conversation, actor=team.member.actor, conversation_id=id)
            held = pool.submit(attempt, place_hold, actor=team.admin.actor, conversation_id=id, reason="Case")
            outcome = deleted.result(), held.result(), status(team.member, id)
            assert outcome in {(True, False, None), (False, True, "active")}
