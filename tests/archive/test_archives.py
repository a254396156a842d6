import hashlib
import io
import json
import subprocess
from itertools import pairwise

import pytest
import zstandard

from archive.format import document
from archive.models import Archive
from archive.moves import preview
from archive.moves.verification import verify_archives
from archive.services import archive_by_policy, archive_conversation
from chat.jobs import queue
from chat.models import Conversation, Job, ModelCall, Summary
from profiles import storage
from profiles.audit.models import Entry
from profiles.tenants.errors import Refusal
from tests.archive.sample import AWKWARD, SECRET, unpacked
from tests.support import moves, needs


def restore(chat, archive, **body):
    chat.person.create(f"archives/{archive['id']}/restore/", **body)
    moves.run_jobs()
    return chat.person.api.get(f"/api/v1/archives/{archive['id']}/").json()


def listed(person, path, **query):
    return person.api.get(f"/api/v1/{path}/", query).json()["results"]


def test_a_restore_is_exact(chat):
    before = [chat.get(path).json() for path in ("", "messages/", "request/", "context/")]

    archive = moves.archive(chat.person, chat.id)

    assert (archive["status"], archive["progress"], archive["message_count"]) == ("stored", 1, 6)
    assert chat.is_stored()
    assert listed(chat.person, "conversations") == []
    assert chat.get().json()["status"] == "archived"
    assert chat.get("messages/").json()["code"] == "conversation_archived"
    assert ModelCall.objects.count() == 1

    assert restore(chat, archive)["status"] == "restored"

    assert chat.is_live()
    assert listed(chat.person, "archives") == []
    assert len(listed(chat.person, "conversations", q="plans")) == 1
    after = [chat.get(path).json() for path in ("", "messages/", "request/", "context/")]
    assert after == [before[0] | {"event_seq": after[0]["event_seq"]}, *before[1:]]
    assert list(Entry.objects.filter(object_id=chat.id).order_by("seq").values_list("action", "actor")) == [
        (f"conversation.{action}", chat.person.email)
        for action in ("archive_requested", "archived", "restore_requested", "restored")
    ]


def test_the_download_is_one_document_for_zstd_and_jq_with_no_key(chat, monkeypatch):
    monkeypatch.setattr(document, "FRAME", 900)
    archive = moves.archive(chat.person, chat.id)
    response = chat.person.api.get(
        f"/api/v1/archives/{archive['id']}/download/", headers={"Accept": "application/zstd"}
    )
    assert response["Content-Disposition"] == 'attachment; filename="plans.json.zst"'

    plain = subprocess.run(
        [needs.need("zstd"), "-d"], input=response.getvalue(), capture_output=True, check=True
    )
    picked = subprocess.run(
        [
            needs.need("jq"),
            "-s",
            "map([.version, .conversation.title, .messages[3].content, .usage[0].model])",
        ],
        input=plain.stdout,
        capture_output=True,
        check=True,
    )

    assert json.loads(picked.stdout) == [[1, "Plans", AWKWARD, "m"]]
    assert b"sk-never" not in plain.stdout
    assert Entry.objects.filter(action="conversation.exported").count() == 1


@pytest.mark.parametrize("frame", [900, document.FRAME])
def test_an_archive_reads_like_the_live_conversation(chat, monkeypatch, frame):
    monkeypatch.setattr(document, "FRAME", frame)
    live = chat.get("messages/").json()["results"]
    id = moves.archive(chat.person, chat.id)["id"]

    read, following = [], f"/api/v1/archives/{id}/messages/?page_size=2"
    while following:
        page = chat.person.api.get(following).json()
        read, following = read + page["results"], page["next"]

    assert read == live
    assert chat.person.api.get(f"/api/v1/archives/{id}/messages/?cursor=x").status_code == 400
    for after in range(8):
        found = preview.messages_after(Archive.objects.get(), after=after, size=3)
        assert [message.seq for message in found] == list(range(after + 1, 7))[:3]


def test_titles_are_found_in_any_script_and_letter_case(team, files):
    for title in ("Планы на ГОД", "İSTANBUL ışıkları", "Straße 100%", "数据库迁移"):
        moves.archive(team.member, team.member.create("conversations/", title=title)["id"])

    def found(text):
        return [archive["title"] for archive in listed(team.member, "archives", title=text)]

    assert found(" год пЛАН ") == ["Планы на ГОД"]
    assert found("istanbul IŞIK") == ["İSTANBUL ışıkları"]
    assert found("STRASSE") == found("%") == ["Straße 100%"]
    assert found("迁移") == ["数据库迁移"]
    assert (len(found("")), found("_")) == (4, [])
    assert team.member.api.get("/api/v1/archives/?title=%00").status_code == 400
    assert listed(team.admin, "archives") == []


def test_a_live_turn_and_a_move_refuse_each_other(chat):
    turn = chat.person.create(f"conversations/{chat.id}/turns/", content="Go on")
    assert chat.person.api.post(f"{chat.url}archive/").json()["code"] == "conversation_busy"
    chat.person.create(f"turns/{turn['id']}/stop/")

    archive = chat.person.create(f"conversations/{chat.id}/archive/")

    assert archive["status"] == "pending"
    for url in (f"{chat.url}turns/", f"{chat.url}archive/", f"/api/v1/archives/{archive['id']}/restore/"):
        body = {"content": "Hello"} if url.endswith("turns/") else {}
        assert chat.person.api.post(url, body).status_code == 409


def test_a_background_summary_is_ended_before_the_copy(chat):
    summary = Summary.objects.get()
    summary.pk, summary.status, summary._state.adding = None, "preparing", True
    summary.save()
    queue.enqueue(
        kind="compaction", subject_id=summary.id, conversation=summary.conversation, holds_slot=False
    )

    restore(chat, moves.archive(chat.person, chat.id))

    assert Summary.objects.get(pk=summary.pk).status == "failed"
    assert not Job.objects.exists()


def test_another_profile_is_chosen_when_its_own_is_gone(chat, team):
    archive = moves.archive(chat.person, chat.id)
    chat.person.api.delete(f"/api/v1/profiles/{chat.profile}/")
    assert listed(chat.person, "archives")[0]["profile"] is None
    foreign = {"profile": team.teammate.profile()["id"]}
    assert chat.person.api.post(f"/api/v1/archives/{archive['id']}/restore/", foreign).status_code == 400

    other = chat.person.profile(model="other")["id"]
    restore(chat, archive, profile=other)

    assert chat.get("request/").json()["model"] == "other"


def test_an_admin_needs_a_reason_and_a_policy_needs_no_person(chat, team):
    with team.admin.scope():
        for actor, reason, code in [
            (team.admin.actor, None, "not_found"),
            (team.admin.actor, " ", "invalid"),
            (team.auditor.actor, "Why not", "forbidden"),
        ]:
            with pytest.raises(Refusal) as refused:
                archive_conversation(actor=actor, conversation_id=chat.id, reason=reason)
            assert refused.value.code == code
        archive_by_policy(conversation_id=chat.id, reason="Idle")
    moves.run_jobs()

    entry = Entry.objects.get(action="conversation.archived")
    assert (entry.actor_id, entry.actor, entry.reason) == (None, "retention policy", "Idle")


def test_the_record_of_a_restored_archive_cannot_delete_the_live_conversation(chat):
    archive = restore(chat, moves.archive(chat.person, chat.id))

    assert chat.person.api.delete(f"/api/v1/archives/{archive['id']}/").json()["code"] == "archive_not_stored"
    assert chat.is_live()


@pytest.mark.parametrize("harm", ["flip", "cut", "grow", "remove"])
def test_a_damaged_archive_is_reported_and_left_untouched(chat, files, harm):
    archive = moves.archive(chat.person, chat.id)
    [path] = files.glob("*/*.zst")
    sound = path.read_bytes()
    harmed = {"flip": sound[:99] + bytes([sound[99] ^ 1]) + sound[100:], "cut": sound[:-9], "grow": sound * 2}
    path.write_bytes(harmed[harm]) if harm in harmed else path.unlink()
    code = "archive_damaged" if harm in harmed else "archive_missing"

    failed = restore(chat, archive)

    assert (failed["status"], failed["error"]["code"], chat.status()) == ("stored", code, "archived")
    assert [file.read_bytes() for file in files.glob("*/*.zst")] == ([harmed[harm]] if harm in harmed else [])
    for route in ["download"] if harm == "grow" else ["download", "messages"]:
        assert chat.person.api.get(f"/api/v1/archives/{archive['id']}/{route}/").json()["code"] == code
    [problem] = verify_archives().problems
    assert archive["id"] in problem

    path.write_bytes(sound)
    assert restore(chat, archive)["error"] is None
    assert chat.is_live()


def test_an_oversized_archive_is_refused_both_ways(chat, settings):
    limit, settings.XSESSION_MAX_ARCHIVE_BYTES = settings.XSESSION_MAX_ARCHIVE_BYTES, 1000
    assert "XSESSION_MAX_ARCHIVE_BYTES" in moves.archive(chat.person, chat.id)["error"]["message"]
    assert chat.is_live()

    settings.XSESSION_MAX_ARCHIVE_BYTES = limit
    archive = moves.archive(chat.person, chat.id)
    settings.XSESSION_MAX_ARCHIVE_BYTES = 1000
    assert restore(chat, archive)["error"]["code"] == "archive_too_large"
    assert chat.is_stored()


def rewrite(files, change):
    """Makes the stored file one that another version wrote."""
    [path] = files.glob("*/*.zst")
    held = unpacked(path.read_bytes())
    change(held)
    path.write_bytes(data := zstandard.compress(json.dumps(held, indent=1).encode()))
    Archive.objects.update(size=len(data), sha256=hashlib.sha256(data).hexdigest())


def test_an_older_file_may_lack_sections_and_fields(chat, files):
    archive = moves.archive(chat.person, chat.id)
    rewrite(files, lambda held: (held.pop("rules"), [turn.pop("notices") for turn in held["turns"]]))

    assert restore(chat, archive)["error"] is None
    assert chat.rows() == chat.original | {"rules": []}


@pytest.mark.parametrize(
    "change",
    [
        lambda held: held.update(version=2),
        lambda held: held.update(drawings=[{"id": 1}]),
        lambda held: held["messages"][-1].update(colour="red"),
    ],
)
def test_a_newer_file_is_not_restored_in_part(chat, files, change):
    archive = moves.archive(chat.person, chat.id)
    rewrite(files, change)

    assert "A newer xsession" in restore(chat, archive)["error"]["message"]
    assert chat.is_stored()


def test_the_storage_need_not_be_a_file_system(chat, settings, monkeypatch):
    def read_range(self, name, offset, size):
        return self.open(name).read()[offset : offset + size], None

    monkeypatch.setattr("django.core.files.storage.InMemoryStorage.read_range", read_range, raising=False)
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    [name] = storage.names()
    settings.STORAGES = settings.STORAGES | {"archives": memory}
    storage.save(name, io.BytesIO(SECRET.encode()))
    archive = moves.archive(chat.person, chat.id)

    assert SECRET in chat.person.api.get(f"/api/v1/archives/{archive['id']}/messages/").text
    assert (verify_archives().sound, verify_archives().problems) == (1, [])
    restore(chat, archive)
    assert chat.is_live()


def test_progress_only_rises(chat):
    chat.person.create(f"conversations/{chat.id}/archive/")

    seen = [Archive.objects.get().progress for _ in moves.claim()]

    assert all(earlier <= later <= 1 for earlier, later in pairwise(seen))
    assert len(set(seen)) > 5


def test_verify_finds_orphans_and_conversations_with_no_archive(chat, files):
    moves.archive(chat.person, chat.id)
    name = Archive.objects.get().file
    Archive.objects.all().delete()

    lost, orphan = verify_archives().problems

    assert str(Conversation.objects.get().id) in lost
    assert name in orphan
