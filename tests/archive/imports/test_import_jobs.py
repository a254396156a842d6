"""An import as a job, in process: the test takes its steps."""

import pytest
from django.db.models.functions import Now

from archive.imports import their_conversations
from archive.models import Import
from chat.jobs import leases, queue, retries
from chat.models import Job, Message, Notification, Project, ProjectFile
from profiles import storage
from profiles.tenants.errors import Refusal
from tests.archive.imports.exports import encoded, long_chat, zipped
from tests.archive.imports.running import finished


def test_an_import_that_keeps_failing_at_one_place_says_so_and_keeps_what_it_has(start, monkeypatch):
    record = start(encoded([long_chat(title, 1, size=3) for title in ("Good", "Bad")]))

    def store(owner, foreign, *rest, store=their_conversations.store):
        return store(owner, foreign, *rest) if foreign.title == "Good" else 1 / 0

    monkeypatch.setattr(their_conversations, "store", store)
    for _ in range(retries.MOST_FAILURES):
        job, steps = leases.claim(Job.objects.get(kind="import").pk)
        with pytest.raises(ZeroDivisionError):
            list(steps)
        retries.after_error(job.pk, job.lease)
    Job.objects.update(due_at=Now())
    retries.after_lease_ended(Job.objects.get(kind="import"))
    list(leases.claim(Job.objects.get(kind="discard_upload").pk)[1])

    record.refresh_from_db()
    assert (record.status, record.imported, list(storage.names())) == ("failed", 1, [])
    assert "again and again" in record.problems[0]["message"]
    assert [(told.recipient_id, told.subject_id) for told in Notification.objects.all()] == [
        (record.owner_id, record.id)
    ]


@pytest.mark.parametrize("cut", ["after saving", "with the row", "past the lease"])
def test_an_upload_that_is_cut_before_its_row_is_stored_leaves_no_file(start, monkeypatch, cut):
    def sweep():
        Job.objects.update(due_at=Now())
        for job in Job.objects.all():
            retries.after_lease_ended(job)
            list(leases.claim(job.pk)[1])

    def save(name, file, save=storage.save):
        if cut == "past the lease":
            sweep()
        save(name, file)
        if cut == "after saving":
            raise SystemExit

    monkeypatch.setattr(storage, "save", save)
    if cut == "with the row":
        monkeypatch.setattr(queue, "enqueue_for", lambda *_, **__: 1 / 0)
    with pytest.raises((SystemExit, ZeroDivisionError, Refusal)):
        start(encoded([long_chat("Private", 1, size=3)]))
    sweep()

    assert (list(storage.names()), Import.objects.count(), Job.objects.count()) == ([], 0, 0)


def test_a_zip_is_read_where_it_lies_and_may_have_exactly_the_limit(start, settings, monkeypatch):
    data = encoded([long_chat("Chat", 30, size=30)])
    monkeypatch.setattr(storage, "scratch", None)
    settings.XSESSION_MAX_IMPORT_BYTES = len(data)

    assert finished(start(data)).imported == 1
    with pytest.raises(Refusal, match="XSESSION_MAX_IMPORT_BYTES"):
        start(data + b" ")
    settings.XSESSION_MAX_IMPORT_BYTES *= 2
    assert finished(start(zipped({"conversations.json": data}))).skipped == 1


def test_a_file_that_the_export_lacks_is_named_in_its_message(start):
    picture = {"files": [{"file_name": "roof.png", "filename": "roof.png", "name": "roof.png"}]}
    claude = {"uuid": "1", "chat_messages": [{"sender": "human", "text": ""} | picture]}
    librechat = {"conversationId": "2", "messages": [{"isCreatedByUser": True, "text": ""} | picture]}
    open_webui = {"id": "3", "chat": {"messages": [{"role": "user", "content": ""} | picture]}}

    assert finished(start(encoded([claude, librechat, open_webui]))).imported == 3
    said = Message.objects.values_list("role", "content")
    assert set(said) == {("user", "[roof.png was attached, and was not imported]")}


def test_two_projects_of_one_name_both_arrive_and_only_once(start):
    projects = [
        {"id": text, "name": "Work", "files": [{"name": "a", "text": text}]} for text in ("one", "two")
    ]
    data = zipped({"xsession.json": encoded({"format": "xsession.export", "projects": projects})})

    assert [finished(start(data)).status for _ in range(2)] == ["completed"] * 2
    assert (Project.objects.count(), ProjectFile.objects.count(), len(list(storage.names()))) == (2, 2, 2)
