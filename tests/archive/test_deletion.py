from pathlib import Path

import pytest
from django.db import connection

from chat.models import Event, ModelCall
from chat.search import upkeep
from profiles import storage
from profiles.audit.models import Entry
from profiles.backup_lock import holding_off_moves
from tests.archive.sample import SECRET, counts
from tests.support import moves


@pytest.mark.parametrize("archived", [False, True])
def test_deletion_leaves_only_usage_and_the_audit_trail(chat, archived, django_capture_on_commit_callbacks):
    url = f"/api/v1/archives/{moves.archive(chat.person, chat.id)['id']}/" if archived else chat.url

    with django_capture_on_commit_callbacks(execute=True):
        assert chat.person.api.delete(url).status_code == 204

    assert not any(counts().values())
    assert (Event.objects.count(), list(storage.names()), ModelCall.objects.count()) == (0, [], 1)
    assert Entry.objects.filter(action="conversation.deleted", object_id=chat.id).count() == 1
    assert not {SECRET, "Plans"} & set(str(list(Entry.objects.values())).replace('"', " ").split())


def test_a_backup_holds_the_file_while_the_conversation_is_gone_at_once(
    chat, django_capture_on_commit_callbacks
):
    url = f"/api/v1/archives/{moves.archive(chat.person, chat.id)['id']}/"

    with holding_off_moves(), django_capture_on_commit_callbacks(execute=True):
        chat.person.api.delete(url)

    assert len(list(storage.names())) == 1
    assert {chat.person.api.get(each).status_code for each in (url, chat.url)} == {404}
    assert chat.person.api.get("/api/v1/archives/").json()["results"] == []
    moves.run_jobs()
    assert (list(storage.names()), any(counts().values())) == ([], False)


def test_a_deletion_that_meets_a_storage_error_is_finished_later(chat, django_capture_on_commit_callbacks):
    moves.archive(chat.person, chat.id)
    with pytest.MonkeyPatch.context() as patch, django_capture_on_commit_callbacks(execute=True):
        patch.setattr(storage, "delete", lambda name: 1 / 0)
        assert chat.person.api.delete(chat.url).status_code == 204
    assert len(list(storage.names())) == 1

    moves.run_jobs()

    assert (list(storage.names()), any(counts().values())) == ([], False)


@pytest.mark.one_process
def test_deleted_text_is_in_no_file_and_archived_space_is_used_again(transactional_db, chat):
    def on_disk():
        database = Path(connection.settings_dict["NAME"])
        return sum(
            file.read_bytes().count(SECRET.encode()) for file in database.parent.glob(f"{database.name}*")
        )

    def pages():
        return connection.cursor().execute("PRAGMA page_count").fetchone()[0]

    def long_conversation():
        id = chat.person.create("conversations/")["id"]
        for role in ("user", "assistant"):
            chat.person.create(
                f"conversations/{id}/messages/", role=role, content="." if role == "user" else "x" * 2**20
            )
        return id

    assert on_disk()
    chat.person.api.delete(chat.url)
    upkeep.scrub()
    assert on_disk() == 0

    moves.archive(chat.person, long_conversation())
    before = pages()
    long_conversation()
    assert pages() < before + 30
