from archive.cases import own_archives
from archive.models import Archive
from profiles import storage
from tests.archive.retention import desk
from tests.archive.sample import SECRET
from tests.support import moves


def pages(person, words):
    page = person.api.get("/api/v1/archives/search/", {"q": words}).json()
    yield page
    while page["next"]:
        yield (page := person.api.get(page["next"]).json())


def found(person, words):
    return [match for page in pages(person, words) for match in page["results"]]


def test_a_person_finds_the_words_of_their_own_archives_only(team, chat):
    moves.archive(team.member, chat.id)

    [match] = found(team.member, SECRET.upper())
    [edited] = found(team.member, '"it late"')
    [file] = found(team.member, "notes.txt")

    assert (match["title"], match["seq"], match["snippet"][slice(*match["matches"][0])]) == (
        "Plans",
        2,
        SECRET,
    )
    assert (edited["seq"], edited["on_path"]) == (5, False)
    assert (file["kind"], file["seq"]) == ("attachment", 1)
    assert found(team.admin, SECRET) == found(team.member, "absent") == []
    assert chat.is_stored()
    log = team.admin.api.get("/api/v1/audit/", {"action": "archive.searched", "actor": team.member.email})
    assert len(log.json()["results"]) == 4
    assert SECRET not in log.text.lower()


def test_a_request_reads_only_some_and_names_one_that_is_lost(team, monkeypatch):
    monkeypatch.setattr(own_archives, "MOST_BYTES", 1)
    old, lost, _ = (desk.archived_chat(team.member, text=text) for text in ("Jam", "Jam", "Tea"))
    with team.member.scope():
        storage.delete(Archive.objects.get(conversation=lost).file)

    assert [page["remaining"] for page in pages(team.member, "jam")] == [2, 1, 0]
    matches = found(team.member, "jam")
    assert [(match["conversation"], bool(match["error"])) for match in matches] == [
        (lost, True),
        (old, False),
    ]
    assert team.member.api.get("/api/v1/archives/search/", {"q": " "}).status_code == 400
