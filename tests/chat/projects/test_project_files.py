"""A project's files: read at once or by the job, replaced without a gap, and given back as they came."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.models import ProjectFile
from tests.support.files import png, run, word
from tests.support.waiting import wait_until

DAMAGED = b"PK\x03\x04 and no more"


@pytest.fixture
def url(api):
    return f"projects/{api.post('projects/', name='Flat')['id']}/"


def upload(api, url, name, data, **query):
    return api.call("POST", f"{url}files/", files={"file": (name, data)}, params=query)


def settled(api, url):
    wait_until(lambda: not api.get(url)["files_reading"])
    return sorted((file["name"], file["status"]) for file in api.all(f"{url}files/"))


@pytest.mark.both_modes
def test_a_version_stays_until_its_replacement_has_been_read(api, url):
    document = word(f"<p>{run('Rent is 950.')}</p>")
    old = upload(api, url, "lease.txt", b"Rent is 900.", wait="false")
    assert (old["status"], old["characters"]) == ("reading", 0)
    assert settled(api, url) == [("lease.txt", "ready")]

    failed = upload(api, url, "lease.docx", DAMAGED, wait="false", replaces=old["id"])
    assert settled(api, url) == [("lease.docx", "failed"), ("lease.txt", "ready")]
    assert "It is damaged" in api.get(f"{url}files/{failed['id']}/")["error"]
    assert api.request("GET", f"{url}files/{failed['id']}/text/").json()["code"] == "file_not_read"
    assert [file["id"] for file in api.all(f"{url}files/", status=" Failed", name="LEASE")] == [failed["id"]]

    new = upload(api, url, "lease.docx", document, wait="false")
    assert settled(api, url) == [("lease.docx", "ready")]
    assert api.get(f"{url}files/{new['id']}/text/")["text"] == "Rent is 950."
    original = api.request("GET", f"{url}files/{new['id']}/original/")
    assert original.content == document
    assert original.headers["Content-Disposition"] == 'attachment; filename="lease.docx"'


def test_a_client_that_uploads_and_asks_at_once_finds_the_file(api, url, model):
    chat = api.conversation(title="Rent", project=url.split("/")[1])
    assert api.request("POST", f"{url}files/", files={"file": ("a.docx", DAMAGED)}).status_code == 400
    assert api.request("POST", f"{url}files/?wait=false", files={"file": ("a.png", png())}).status_code == 400

    large = upload(api, url, "lease.txt", b"Rent is 900." + b" " * 1_100_000)
    turn = api.say(chat, "What is the rent?")

    assert (large["status"], turn["notices"]) == ("reading", [])
    assert "Rent is 900." in model.of("turn")[-1].text


def test_the_model_is_told_of_a_file_that_could_not_be_read(api, url, model):
    upload(api, url, "a.docx", DAMAGED, wait="false")
    settled(api, url)
    api.say(api.conversation(title="Rent", project=url.split("/")[1]), "What is the rent?")
    assert "Some of the project's files could not be read" in model.of("turn")[-1].text


def test_a_name_is_the_same_however_its_accents_were_saved(api, url):
    upload(api, url, "caf\u00e9.txt", b"Old")
    upload(api, url, "cafe\u0301.txt", b"New")
    assert settled(api, url) == [("cafe\u0301.txt", "ready")]


@pytest.mark.one_process
def test_a_file_that_was_not_read_is_not_imported_as_an_empty_one(stack, api, url):
    upload(api, url, "lease.txt", b"Rent is 900.")
    upload(api, url, "lease.txt", DAMAGED, wait="false")
    before, other = settled(api, url), stack.client("member", tenant=api.tenant)
    assert before == [("lease.txt", "failed"), ("lease.txt", "ready")]

    other.call("POST", "imports/", files={"file": ("export.zip", api.request("GET", "export/").content)})

    wait_until(lambda: other.all("projects/"))
    assert settled(other, f"projects/{other.all('projects/')[0]['id']}/") == before


@pytest.mark.one_process
def test_files_are_still_read_after_the_owner_has_left(stack, api):
    owner = stack.client("member", tenant=api.tenant)
    url = f"projects/{owner.post('projects/', name='Flat')['id']}/"
    owner.post(f"{url}shares/", member=None)
    api.delete(f"members/{owner.get('me/')['id']}/")

    upload(api, url, "lease.txt", b"Rent is 900.", wait="false")

    assert settled(api, url) == [("lease.txt", "ready")]


def test_a_project_holds_2000_files_at_no_more_cost_than_one(team):
    api, url = team.member.api, f"/api/v1/projects/{team.member.create('projects/', name='P')['id']}/"

    def add(name):
        return api.post(
            f"{url}files/?wait=false", {"file": SimpleUploadedFile(name, b"Text")}, format="multipart"
        )

    def queries():
        with CaptureQueriesContext(connection) as ran:
            assert add("0.txt").status_code == 201
            api.get(url), api.get(f"{url}files/")
        return len(ran)

    add("0.txt")
    with_one = queries()
    with team.member.scope():
        same = ProjectFile.objects.values("tenant_id", "project_id", "characters", "extracted_id").get()
        ProjectFile.objects.bulk_create(ProjectFile(name=f"{n}.txt", **same) for n in range(1, 2000))

    assert queries() == with_one
    assert "at most 2,000 files" in add("one more.txt").json()["message"]
    assert add("7.txt").status_code == 201
    assert [api.get(url).json()[f"files_{status}"] for status in ("ready", "reading")] == [1999, 2]
    names, following = [], f"{url}files/?page_size=500"
    while following:
        page = api.get(following).json()
        names, following = names + [file["name"] for file in page["results"]], page["next"]
    assert (len(names), len(set(names))) == (2001, 2000)
    assert api.delete(url).status_code == 204
