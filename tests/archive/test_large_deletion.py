"""Deleting a conversation with few messages and much text holds up no other writer."""

from chat.models import Conversation, Message, Passage
from tests.support import moves


def test_a_long_message_is_removed_in_steps_after_the_commit(team, django_capture_on_commit_callbacks):
    id = team.member.create("conversations/")["id"]
    text = " ".join(f"word{number % 50}" for number in range(80_000))
    with django_capture_on_commit_callbacks(execute=True):
        team.member.create(f"conversations/{id}/messages/", role="assistant", content=text)

    with team.member.scope():
        passages = Passage.objects.count()
        with django_capture_on_commit_callbacks(execute=True):
            assert team.member.api.delete(f"/api/v1/conversations/{id}/").status_code == 204
            assert Passage.objects.count() == passages > 0
            assert team.member.api.get(f"/api/v1/conversations/{id}/").status_code == 404
    moves.run_jobs()

    with team.member.scope():
        assert [model.objects.count() for model in (Conversation, Message, Passage)] == [0, 0, 0]
