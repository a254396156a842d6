"""Cutting and indexing files, and a turn's cost among many, in process."""

import io
import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.context.file_passages import in_reach
from chat.context.overview import next_request
from chat.documents import catching_up, indexing, verification
from chat.documents.cutting import steps
from chat.files import blobs
from chat.files.readers.notation import PLACE, place
from chat.index import rows
from chat.models import Conversation, FileText, IndexedFile, Passage, ProjectFile
from chat.search import upkeep
from profiles import storage
from tests.chat.documents.library import FACT, QUESTION, long_text
from tests.support.searcher import Searcher


def store(person, project, files):
    """As release 0.1.0 left them: with nothing in the index."""
    with person.scope():
        for name, text in files.items():
            kept = blobs.reserve(person.principal.tenant_id, io.BytesIO(text.encode())).blob
            fields = {"tenant_id": kept.tenant_id, "project_id": project, "characters": len(text)}
            ProjectFile.objects.create(name=name, extracted=kept, **fields)


def settle():
    while catching_up.sweep() | catching_up.work():
        pass


def pending(person):
    return person.api.get("/api/v1/memory/status/").json()["pending"]


@pytest.fixture
def project(team):
    team.member.profile(context_window=8192)
    return team.member.create("projects/", name="Flat")["id"]


@pytest.mark.parametrize("seed", range(4))
def test_every_word_is_in_one_passage_of_its_own_page_wherever_indexing_resumes(seed):
    chance = random.Random(seed)
    words = ["gutter", "Straße", "東京の家賃", "4471", "end.\n", "\n\n", "🏠x"]
    pages = [" ".join(chance.choices(words, k=chance.choice([0, 3, 400, 7000]))) for _ in range(8)]
    text = "\n".join(place("Page", number, page) for number, page in enumerate(pages, 1))
    whole = list(steps("a.pdf", text))
    cuts = [each for batch, _ in whole for each in batch]
    assert all(text[each.cut.start : each.cut.end] == each.text for each in cuts)
    for number, page in enumerate(pages, 1):
        found = "".join(each.text for each in cuts if each.place == f"Page {number}")
        assert found.split() == page.split()
        assert not PLACE.search(found)
    for at, (_, rest) in enumerate(whole[:-1], 1):
        assert list(steps("a.pdf", text, rest)) == whole[at:]


@pytest.mark.one_process
def test_stored_files_wait_are_indexed_once_and_again_after_a_reindex(team, project):
    person = team.member
    store(person, project, {"rules.txt": long_text(), "note.txt": "A note."})
    assert (pending(person), pending(team.teammate)) == (2, 0)
    catching_up.sweep()
    with person.scope():
        # Two threads take the same file, and one of them stops after its first step.
        first, second = (IndexedFile.objects.get(name="rules.txt") for _ in range(2))
        indexing.index(first, deadline=0)
        indexing.index(second, deadline=0)
    assert pending(person) == 2
    for _ in range(2):
        settle()
        with person.scope():
            texts = FileText.objects.filter(file__name="rules.txt").order_by("start")
            assert "".join(each.text for each in texts) == long_text()
            assert Passage.objects.filter(scope=project).count() == len(texts) + 1
        assert (pending(person), list(upkeep.problems())) == (0, [])
        upkeep.rebuild()


@pytest.mark.parametrize("damage", ["words", "copy", "passage"])
def test_verify_finds_a_file_that_the_index_has_wrong_and_reindex_mends_it(team, project, damage):
    sheet = place("Sheet", 1, "city | crates\n" + "Lisbon | 2\n" * 200, "March")
    store(team.member, project, {"rules.txt": long_text(), "orders.xlsx": sheet, "empty.txt": ""})
    catching_up.sweep()
    assert list(verification.problems()) == []
    settle()
    assert list(verification.problems()) == []
    with team.member.scope():
        last = Passage.objects.filter(pk=Passage.objects.filter(scope=project).latest("start").pk)
        if damage == "copy":
            FileText.objects.filter(text__contains=FACT).update(text="The cellar door opens with 1234.")
        elif damage == "words":
            last.update(stems=" other ")
        else:
            rows.delete(project, last)
    [problem] = verification.problems()
    assert f"a file of project {project}" in problem
    upkeep.rebuild()
    settle()
    assert list(verification.problems()) == []


def test_a_turn_knows_of_files_that_the_index_lacks_before_any_sweep(team, project):
    person = team.member
    id = person.create("conversations/", project=project)["id"]
    store(person, project, {"rules.txt": FACT})
    with person.scope():
        conversation, lagging = Conversation.objects.get(pk=id), []
        for change in (lambda: None, catching_up.work, upkeep.rebuild, settle):
            change()
            lagging.append(in_reach(conversation, person.principal.id, personal=False).lagging)
    assert lagging == [True, False, True, False]


def test_a_file_that_the_storage_lacks_holds_up_no_other(team, project):
    store(team.member, project, {"lost.txt": "Lost.", "rules.txt": FACT})
    with team.member.scope():
        storage.delete(ProjectFile.objects.get(name="lost.txt").extracted.file)
    settle()
    assert (pending(team.member), len(Searcher(team.member).get("search/projects/", q="cellar"))) == (1, 1)


def test_neither_a_request_nor_its_queries_grow_with_the_number_of_files(team, project):
    person, costs = team.member, []
    conversation = Searcher(person).write(
        QUESTION, conversation=person.create("conversations/", project=project)["id"]
    )
    store(person, project, {"rules.txt": FACT})
    for numbers in (range(100, 145), range(145, 190)):
        store(person, project, {f"note-{number}.txt": f"The gutter of house {number}." for number in numbers})
        settle()
        with person.scope(), CaptureQueriesContext(connection) as queries:
            system, asked = next_request(Conversation.objects.get(pk=conversation))["messages"]
        assert FACT in asked["content"]
        assert f"- note-{numbers[-1]}.txt" in system["content"]
        costs.append((len(queries), len(system["content"])))
    assert costs[0] == costs[1]
