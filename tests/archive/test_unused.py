from datetime import timedelta

import pytest
from django.utils import timezone

from archive.holds.holds import place_hold
from chat.models import Conversation


@pytest.mark.parametrize("use", ["none", "message", "rule", "age", "hold"])
def test_only_a_chat_that_was_just_made_and_is_empty_goes_with_no_deletion(team, use):
    chat = f"conversations/{team.member.create('conversations/')['id']}/"
    with team.member.scope():
        if use == "message":
            team.member.create(chat + "messages/", role="user", content="Hello")
        elif use == "rule":
            team.member.create(chat + "constraints/", text="Be brief.")
        elif use == "age":
            Conversation.objects.update(created_at=timezone.now() - timedelta(days=1))
        elif use == "hold":
            place_hold(actor=team.admin.actor, reason="A lawsuit")

    assert team.member.api.delete(f"/api/v1/{chat}?unused=true").status_code == (
        204 if use == "none" else 409
    )
    assert team.member.api.get(f"/api/v1/{chat}").status_code == (404 if use == "none" else 200)
