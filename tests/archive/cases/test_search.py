import json
from datetime import UTC, datetime
from pydoc_data.topics import topics

import pytest

from archive.cases import entries, pruning, scan
from archive.cases.models import Case, Hit
from archive.cases.words import Words
from archive.models import Archive
from chat.conversations import inventory
from chat.index.passages import searched_terms
from chat.index.terms import terms_of
from chat.jobs import retries
from chat.models import Job, Message
from profiles import storage
from profiles.tenants.errors import Refusal
from tests.archive.cases.conftest import say, send, upload
from tests.archive.retention import desk
from tests.archive.sample import SECRET
from tests.support import cases, moves


def found(person, **terms):
    return cases.hits(person, cases.search(person, **terms))


def test_every_kind_of_content_is_searched_or_says_why_not():
    others = {model._meta.label for model in inventory.CONTENT if model not in entries.KINDS}
    assert others == set(entries.READ_OTHERWISE)


def test_an_archive_gives_the_same_hits_as_its_rows_and_stays_stored(team, chat):
    def without_ids(hits):
        return [hit | {"id": None} for hit in hits]

    live = found(team.auditor, query=SECRET)
    moves.archive(team.member, chat.id)
    case = cases.search(team.auditor, query=SECRET)
    archived = cases.hits(team.auditor, case)

    assert without_ids(archived) == without_ids(live)
    places = [("summary", None), ("tool_call", 2), ("attachment", 1), *[("message", n) for n in (2, 3, 4)]]
    assert [(hit["kind"], hit["seq"]) for hit in live] == places
    assert {hit["snippet"][slice(*hit["matches"][0])] for hit in live} == {SECRET}
    assert [(hit["seq"], hit["on_path"]) for hit in found(team.auditor, query='"is it late"')] == [(5, False)]
    context = team.auditor.api.get(f"{case}hits/{archived[2]['id']}/").json()["entries"]
    assert [(each["seq"], each["is_hit"]) for each in context] == [
        (None, True),
        *[(n, False) for n in range(1, 7)],
    ]
    assert context[0]["parts"][-1] == {
        "label": "Contents",
        "text": SECRET,
        "cut": False,
        "matches": [[0, 11]],
    }
    assert chat.is_stored()


def test_it_finds_what_lies_outside_conversations_and_nothing_of_another_tenant(team):
    for person in (team.member, team.outsider):
        project = person.create("projects/", name="P", system_prompt="About walruses")["id"]
        upload(person, f"projects/{project}/files/", "a.txt", b"filler " * 9000 + b"One WALRUS.")
        person.create("prompts/", name="P", text="Draw a walrus")
        person.create("personal-rules/", text="Mention a walrus.")
        chat = person.create("conversations/", session_id="s")["id"]
        person.api.patch("/api/v1/sessions/s/", {"objective": "Count walruses"})
        person.create("sessions/s/reports/", summary="No walrus yet")
        call = {"id": "c", "name": "look", "arguments": json.dumps({"q": "a\nwälrus"})}
        say(person, chat, "", role="assistant", tool_calls=[call])

    hits = found(team.admin, query="walrus")

    kinds = ["message", "project", "project_file", "session", "session_report", "prompt", "personal_rule"]
    assert [hit["kind"] for hit in hits] == kinds
    assert {hit["owner"] for hit in hits} == {str(team.member.principal.id)}


def test_a_member_is_found_in_a_colleagues_chat_too(team):
    chat = desk.chat(team.member, text="The owner's marmalade")
    desk.chat(team.member, text="More marmalade")
    guest = str(team.teammate.principal.id)
    team.teammate.profile()
    team.member.create(f"conversations/{chat}/shares/", member=guest, access="write")
    file = upload(team.teammate, f"conversations/{chat}/attachments/", "jam.txt", b"Marmalade, boiled")
    send(team.teammate, chat, "The guest's marmalade", file)

    for _ in ("live", "archived"):
        hits = found(team.admin, query="marmalade", members=[guest])
        assert [(hit["kind"], hit["seq"], hit["author"]) for hit in hits] == [
            ("attachment", 2, guest),
            ("message", 2, guest),
        ]
        assert [hit["conversation"] for hit in found(team.admin, members=[guest])] == [chat]
        if desk.status(team.member, chat) == "active":
            moves.archive(team.member, chat)


def test_a_day_counts_whole_and_a_time_is_exact(team):
    chat = team.member.create("conversations/")["id"]
    with team.member.scope():
        for day in (1, 2, 3):
            message = say(team.member, chat, "Marmalade")["id"]
            Message.objects.filter(pk=message).update(created_at=datetime(2020, 3, day, 23, tzinfo=UTC))

    def numbers(**terms):
        return [hit["seq"] for hit in found(team.admin, **terms)]

    assert numbers(query="marmalade", since=" 2020-03-02", until="2020-03-02") == [2]
    assert numbers(query="marmalade", until="2020-03-02T23:00:00Z") == [1]
    assert numbers(since="2020-03-02", until="2020-12-31") == [2]


@pytest.mark.one_process
def test_bad_terms_are_refused_by_name(team):
    for field, terms in [
        ("reason", {"reason": " "}),
        ("members", {"members": [str(team.outsider.principal.id)]}),
        ("query", {"query": "\u200b"}),
        ("query", {"query": "a" * 401}),
        ("since", {"since": "2020-02-30"}),
        ("until", {"since": "2020-03-02", "until": "2020-03-01"}),
        ("until", {"until": "9999-12-31"}),
    ]:
        response = team.admin.api.post("/api/v1/cases/", {"name": "A", "reason": "B", **terms})
        assert (response.status_code, list(response.json()["fields"])) == (400, [field])


def test_a_search_that_is_cut_short_goes_on_and_finds_each_hit_once(team, monkeypatch):
    monkeypatch.setattr(scan, "SAVE_HITS", 2)
    monkeypatch.setattr(scan, "STEP_SECONDS", -1)
    chats = [desk.chat(team.member) for _ in range(5)]
    case = f"/api/v1/cases/{team.admin.create('cases/', name='A', reason='B', query='marmalade')['id']}/"
    with team.admin.scope():
        steps = cases.claim(team.admin)
        while Hit.objects.count() < 3:
            next(steps)
        next(steps)

    halfway = team.admin.api.get(case).json()
    assert (halfway["status"], halfway["total"]) == ("searching", 5)
    assert 0 < halfway["progress"] < 1
    assert team.admin.api.get(f"{case}export/").json()["code"] == "case_not_ready"
    cases.finish(team.admin)
    assert [hit["conversation"] for hit in cases.hits(team.admin, case)] == sorted(chats)
    assert team.admin.api.get(case).json()["searched"] == 5


def test_a_conversation_that_is_archived_while_it_is_read_is_read_again(team, chat, monkeypatch):
    monkeypatch.setattr(scan, "STEP_SECONDS", -1)
    id = team.admin.create("cases/", name="A", reason="B", query=SECRET)["id"]
    steps = cases.claim(team.admin)
    for _ in range(3):
        next(steps)
    moves.archive(team.member, chat.id)
    list(steps)
    assert (Case.objects.get(pk=id).problems, Hit.objects.count()) == ([], 6)


def test_what_cannot_be_read_is_named_and_the_rest_is_searched(team):
    damaged, sound = desk.archived_chat(team.member), desk.archived_chat(team.member)
    with team.member.scope():
        storage.delete(Archive.objects.get(conversation=damaged).file)

    case = cases.search(team.admin, query="marmalade")

    assert [hit["conversation"] for hit in cases.hits(team.admin, case)] == [sound]
    assert [problem["id"] for problem in team.admin.api.get(case).json()["problems"]] == [damaged]
    assert damaged.encode() in cases.unzipped(cases.export(team.admin, case))["MISSING.txt"]


def test_a_storage_that_stays_down_fails_the_case(team, monkeypatch):
    def down(archive):
        raise storage.failure(OSError())

    desk.archived_chat(team.member)
    monkeypatch.setattr("archive.cases.subjects.fetch", down)
    id = team.admin.create("cases/", name="A", reason="B", query="marmalade")["id"]
    with team.admin.scope():
        for _ in range(retries.MOST_FAILURES):
            with pytest.raises(Refusal):
                cases.finish(team.admin)
            retries.after_error(*Job.objects.values_list("pk", "lease").get(kind=scan.CASE))
        retries.after_lease_ended(Job.objects.get(kind=scan.CASE))
    assert team.admin.api.get(f"/api/v1/cases/{id}/").json()["status"] == "failed"


def test_the_hits_of_one_conversation_are_limited_and_it_says_so(team, monkeypatch):
    monkeypatch.setattr(scan, "MOST_HITS", 2)
    chat = desk.chat(team.member)
    for _ in range(3):
        say(team.member, chat, "Marmalade")
    case = team.admin.api.get(cases.search(team.admin, query="marmalade")).json()
    assert case["hit_count"] == 2
    assert "first 2 hits" in case["problems"][0]["message"]


def test_a_hit_goes_with_what_it_quotes_and_with_its_case(team):
    chat, _ = desk.chat(team.member), desk.chat(team.member)
    prompt = team.member.create("prompts/", name="P", text="Marmalade")["id"]
    team.member.create("prompts/", name="Q", text="Marmalade")
    case = cases.search(team.admin, query="marmalade")

    team.member.api.delete(f"/api/v1/conversations/{chat}/")
    team.member.api.delete(f"/api/v1/prompts/{prompt}/")
    pruning.prune()

    with team.admin.scope():
        assert inventory.owned_by(Hit, team.member.principal.id).count() == 2
        assert b"deleted after the search: 2" in cases.unzipped(cases.export(team.admin, case))["MISSING.txt"]
        assert team.admin.api.delete(case).status_code == 204
        assert not Hit.objects.exists()


def test_each_search_read_and_export_is_audited_without_text(team):
    chat = desk.chat(team.member)
    case = cases.search(team.auditor, query="marmalade")
    [hit] = cases.hits(team.auditor, case)
    team.admin.api.get(f"{case}hits/{hit['id']}/")
    cases.export(team.owner, case)

    assert desk.trail(team.admin, case.split("/")[-2]) == [
        ("auditor", "case.opened"),
        ("auditor", "case.searched"),
        ("auditor", "case.hits_listed"),
        ("admin", "case.hit_read"),
        ("owner", "case.exported"),
    ]
    assert ("admin", "case.hit_read") in desk.trail(team.admin, chat)
    assert "marmalade" not in team.admin.api.get("/api/v1/audit/").text


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ("INVOICES", "the invoice", True),
        ("go", "went", False),
        ("buy", "she bought it", True),
        ("die", "dying", True),
        ('"red fox"', "a red\nfox", True),
        ('"red fox"', "fox, red", False),
        ("red fox", "fox " + "and " * 9000 + "red", True),
        ("отчёт", "ОТЧЕТЫ", True),
        ("合同", "这份合同书", True),
        ("cat", "concatenate", False),
        ("UserById", "getUserById", True),
    ],
    ids=lambda value: str(value)[:12],
)
def test_words_match_as_in_the_ordinary_search(query, text, matches):
    assert bool(Words(query).find([text])) == matches


def test_the_quick_check_passes_every_word_that_matches():
    vocabulary = sorted({word for word in terms_of(" ".join(topics.values())) if word.isalpha()})
    by_term = {}
    for word in vocabulary:
        for term in searched_terms(word).split():
            by_term.setdefault(f" {term} ", []).append(word)
    for query in vocabulary:
        words = Words(query)
        alike = {word for form in words.needles[0].texts() for word in by_term.get(form, ())}
        assert [word for word in alike if not words.find([word])] == [], query
