import codecs
import io
import json
from itertools import islice

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from archive.exports.journal import journal_of, records_of
from archive.format import scanner
from archive.moves import rows
from archive.moves.recovery import recover_conversation
from chat.core import journal
from chat.models import Conversation, Job, Message, Rule, Summary, ToolRun, Turn
from chat.search import upkeep
from profiles.audit.models import Entry
from tests.archive.sample import counts, unpacked
from tests.support import moves
from tests.support.searcher import settle

URL = "/api/v1/conversations/recover/"


def recover(person, data):
    return person.api.post(URL, data, content_type="application/x-ndjson")


def read(person, conversation_id, path):
    settle()
    response = person.api.get(f"/api/v1/conversations/{conversation_id}/{path}/")
    assert response.status_code == 200, response.content
    return response.json()


def edited(data, change):
    """A journal with sound checksums, whose records `change` has had its way with."""
    records = [record for _, record in journal.Reader(data.splitlines())][1:]
    change(records)
    return b"".join(journal.write({}, records))


def first(records, type):
    return next(record for record in records if record["type"] == type)


def test_a_recovery_builds_the_same_request_under_new_ids(chat):
    made = chat.person.api.post(URL, {"file": io.BytesIO(chat.journal())}, format="multipart").json()

    assert (made["title"], made["status"], made["message_count"], made["notices"]) == (
        "Plans",
        "active",
        6,
        [],
    )
    assert read(chat.person, made["id"], "request") == chat.get("request/").json()
    sent = chat.get("request/").json()["messages"]
    assert [message["role"] for message in sent if "Never use Docker" in str(message["content"])] == ["user"]
    assert chat.rows() == chat.original
    assert (Message.objects.count(), Summary.objects.count(), ToolRun.objects.count()) == (12, 2, 2)
    assert (chat.found(), list(upkeep.problems()), Job.objects.count()) == (2, [], 0)
    assert Entry.objects.filter(action__in=["conversation.exported", "conversation.recovered"]).count() == 2


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=30).filter(
    str.strip
)
STEPS = st.lists(st.tuples(st.sampled_from(["user", "assistant", "rule", "pin", "edit"]), TEXT), max_size=6)


@pytest.mark.one_process
@settings(max_examples=10, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(STEPS)
def test_any_history_is_recovered_to_the_same_request(chat, steps):
    person = chat.person
    id = person.create(f"conversations/{chat.id}/fork/")["id"]
    asked = person.create(f"conversations/{id}/messages/", role="user", content="Hello")
    for kind, text in steps:
        if kind == "edit":
            turn = person.create(f"messages/{asked['id']}/edit/", content=text)
            person.create(f"turns/{turn['id']}/stop/")
        else:
            role = "assistant" if kind == "assistant" else "user"
            text = f"Always answer with {text}." if kind == "rule" else text
            person.create(f"conversations/{id}/messages/", role=role, content=text, pinned=kind == "pin")

    made = recover(person, person.api.get(f"/api/v1/conversations/{id}/journal/").getvalue()).json()

    assert read(person, made["id"], "request") == read(person, id, "request")


def test_a_journal_cut_anywhere_gives_a_usable_conversation_and_a_notice(chat):
    lines = chat.journal().splitlines(keepends=True)
    for whole in range(2, len(lines)):
        made = recover(chat.person, b"".join(lines[:whole]) + lines[whole][:20]).json()

        assert made["notices"] == [f"The last line ({whole + 1}) was torn, and was dropped."]
        assert made["message_count"] == sum(b'"type":"message"' in line for line in lines[:whole])
        assert Rule.objects.filter(conversation=made["id"]).count() == min(made["message_count"], 1)
        assert Summary.objects.filter(conversation=made["id"]).count() == (made["message_count"] >= 4)
        chat.person.create(f"conversations/{made['id']}/messages/", role="user", content="Next")
        assert read(chat.person, made["id"], "request")["messages"][-1]["content"].endswith("Next")


def test_damage_names_its_line_and_writes_nothing(chat):
    lines, before = chat.journal().splitlines(keepends=True), counts()
    for at in range(len(lines) - 1):
        for harmed in ([lines[at][:30] + b"\n"], [lines[at].replace(b'"type"', b'"typo"')], []):
            error = recover(chat.person, b"".join([*lines[:at], *harmed, *lines[at + 1 :]])).json()

            assert (error["code"], error["line"]) == ("journal_damaged", at + 1)
    assert counts() == before


@pytest.mark.parametrize(
    ("type", "field", "value"),
    [
        ("conversation", "title", "x" * 201),
        ("conversation", "tool_servers", ["nonsense"]),
        ("conversation", "correction", {"ratio": 1}),
        (
            "conversation",
            "correction",
            {"model": "m", "ratio": 0, "overhead": 0, "through_seq": 1, "more": 1},
        ),
        ("conversation", "created_at", "2026-01-01"),
        ("message", "content", "a\0b"),
        ("message", "content", None),
        ("message", "role", "system"),
        ("message", "seq", 2**70),
        ("message", "id", 7),
        ("message", "tool_calls", [{"id": "a", "name": "b", "arguments": "", "other": 1}]),
        ("message", "provider_fields", {"a": "\ud800"}),
        ("message", "colour", "red"),
        ("summary", "facts", [1]),
        ("rule", "type", "drawing"),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_a_wrong_value_under_sound_checksums_names_its_line(chat, type, field, value):
    data = edited(chat.journal(), lambda records: first(records, type).update({field: value}))

    error = recover(chat.person, data).json()

    assert (error["code"], Conversation.objects.count()) == ("journal_damaged", 1)
    assert f'"{field}"'.encode() in data.splitlines()[error["line"] - 1]


def test_a_record_that_is_there_twice_leaves_nothing(chat):
    before = counts()
    data = edited(chat.journal(), lambda records: records.append(first(records, "rule")))

    assert recover(chat.person, data).json()["code"] == "journal_damaged"
    assert counts() == before


def test_a_recovery_that_dies_is_removed_by_a_worker(chat, monkeypatch):
    before, data = counts(), chat.journal()
    monkeypatch.setattr(
        "archive.moves.recovery._repair_pointers", lambda job: (_ for _ in ()).throw(SystemExit)
    )
    with pytest.raises(SystemExit):
        recover_conversation(actor=chat.person.actor, file=io.BytesIO(data))
    assert (Message.objects.count(), chat.found()) == (12, 1)

    moves.run_jobs()

    assert counts() == before


def test_someone_else_gets_neither_the_profile_nor_a_way_to_the_original(chat, team):
    own = team.outsider.profile(name="Theirs")["id"]

    made = recover(team.outsider, chat.journal()).json()

    assert (made["profile"], "It now uses Theirs." in made["notices"][0]) == (own, True)
    assert {turn.principal for turn in Turn.objects.filter(conversation=made["id"])} == {
        team.outsider.principal
    }
    shown = json.dumps([made, read(team.outsider, made["id"], "messages")])
    assert not any(str(row["id"]) in shown for found in chat.original.values() for row in found)


def test_work_that_was_under_way_is_not_under_way_in_the_copy(chat):
    chat.person.create(f"conversations/{chat.id}/turns/", content="Go on")
    ToolRun.objects.update(status="running", ended_at=None)

    made = recover(chat.person, chat.journal()).json()

    assert made["last_turn"]["status"] == "interrupted"
    assert ToolRun.objects.get(conversation=made["id"]).status == "unknown"
    assert chat.person.create(f"conversations/{made['id']}/continue/")["status"] == "queued"


def test_a_journal_is_of_the_moment_at_which_it_began(chat):
    wanted = chat.get("request/").json()
    pieces = journal_of(Conversation.objects.get())
    earlier = Message.objects.get(on_path=False)
    chat.person.create(f"messages/{earlier.id}/select/")
    chat.append("user", "Always write in French.")

    made = recover(chat.person, b"".join(pieces)).json()

    assert read(chat.person, made["id"], "request") == wanted


def test_a_journal_that_the_first_release_ended_early_says_so(chat):
    records = [*islice(records_of(Conversation.objects.get()), 3), {"type": "cut"}]

    assert "ends early" in recover(chat.person, b"".join(journal.write({}, records))).json()["notices"][0]


def test_journals_and_archives_are_read_however_they_were_saved(chat, files, monkeypatch):
    monkeypatch.setattr(scanner, "PIECE", 7)
    wanted, data = chat.get("request/").json(), chat.journal()
    moves.archive(chat.person, chat.id)
    packed = next(files.glob("*/*.zst")).read_bytes()
    pretty = json.dumps(unpacked(packed), indent=2, sort_keys=True).replace("\n", "\r\n").encode()

    for saved in (
        codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n\r\n"),
        zstandard.compress(data),
        packed,
        pretty,
    ):
        made = recover(chat.person, saved).json()
        assert (read(chat.person, made["id"], "request"), made["notices"]) == (wanted, [])
    for saved, cause in [
        (data.decode().encode("utf-16"), "UTF-16"),
        (packed[:-40], "damaged"),
        (pretty[:-40], "ends early"),
        (b"", "not an xsession journal"),
        (b"[" * 100_000, "not an xsession journal"),
    ]:
        assert cause in recover(chat.person, saved).json()["message"]


def test_a_small_file_that_unpacks_past_the_limit_is_refused(team, settings):
    settings.XSESSION_MAX_ARCHIVE_BYTES = 10_000

    assert recover(team.member, zstandard.compress(b" " * 10**6)).status_code == 413


def test_batches_are_bounded_in_bytes_too(chat, monkeypatch):
    monkeypatch.setattr(rows, "CHARACTERS", 1)

    assert [len(batch) for batch in rows.plan(rows.MESSAGES, rows.of(rows.MESSAGES, chat.id))] == [1] * 6
