"""An import's account names everything that did not arrive, once, to its owner."""

from itertools import islice

from django.db import connection
from django.db.models.functions import Now
from django.test.utils import CaptureQueriesContext

from archive.imports import account
from archive.models import Omission
from chat.jobs import leases
from chat.models import Job
from tests.archive.imports.exports import encoded, gpt_line, gpt_message, zipped
from tests.archive.imports.running import finished, imported, only_chat


def with_files(id, *names):
    attached = {"attachments": [{"id": name, "name": name} for name in names]}
    return gpt_line(gpt_message("user", "See", metadata=attached), id=id, title=id)


def test_all_omissions_are_paged_and_go_with_their_conversation(member, monkeypatch):
    monkeypatch.setattr(account, "MOST_PROBLEMS", 1)
    names = [f"{n}.pdf" for n in range(25)]
    done = imported(member, [with_files("Many", *names), {"title": "Bad"}, {"title": "Worse"}])
    url = f"/api/v1/imports/{done['id']}/omissions/"

    assert [(kind["kind"], kind["count"], len(kind["first"])) for kind in done["omitted"]] == [
        ("file_missing", 25, 10),
        ("problem", 1, 1),
    ]
    first = member.api.get(f"{url}?kind=file_missing&page_size=20").json()
    rows = first["results"] + member.api.get(first["next"]).json()["results"]
    assert [(row["within"], row["name"]) for row in rows] == [("Many", name) for name in names]
    member.api.delete(f"/api/v1/conversations/{only_chat(member).id}/")
    assert [row["within"] for row in member.api.get(url).json()["results"]] == ["Worse"]


def test_the_list_takes_as_many_queries_for_one_import_as_for_several(member):
    def queries(id):
        imported(member, [with_files(id, "a.pdf")])
        with CaptureQueriesContext(connection) as made:
            member.api.get("/api/v1/imports/")
        return len(made)

    assert queries("One") == queries("Two") == queries("Three")


def test_an_import_that_is_cut_counts_nothing_twice(start):
    chats = [with_files(f"c{n}", f"file-{n}", "gone") for n in range(3)]
    held = {f"file-{n}.txt": b"Some text" for n in (0, 9)}
    record = start(zipped({"conversations.json": encoded(chats), **held}))
    _, steps = leases.claim(Job.objects.get(kind="import").pk)
    list(islice(steps, 3))
    steps.close()
    Job.objects.update(due_at=Now())

    assert (finished(record).imported, record.skipped, record.arrived) == (3, 0, {"messages": 3, "files": 1})
    assert record.omitted == {"file_missing": 5, "file_unused": 1}
    assert Omission.objects.get(kind="file_unused").name == "file-9.txt"
