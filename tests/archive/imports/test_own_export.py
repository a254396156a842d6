"""What lies beside the conversations in our own export comes back."""

import io
import zipfile

from chat.models import Project, ProjectFile, Rating
from tests.archive.imports.exports import zipped
from tests.archive.imports.running import imported, omitted, only_chat, path_of


def export(person, query=""):
    return b"".join(person.api.get(f"/api/v1/export/{query}"))


def add_file(person, project, name, text):
    file = io.BytesIO(text.encode())
    file.name = name
    assert (
        person.api.post(f"/api/v1/projects/{project}/files/", {"file": file}, format="multipart").status_code
        < 300
    )


def test_sessions_with_their_reports_and_ratings_move_once(member, team):
    other, state = team.outsider, {"label": "Roof", "objective": "Mend it", "progress": {"tiles": 3}}
    member.create("sessions/", id="roof", **state)
    member.create("sessions/roof/shares/", member=str(team.teammate.principal.id), access="write")
    member.create("sessions/roof/reports/", summary="Begun")
    team.teammate.create("sessions/roof/reports/", summary="Helped", status="blocked")
    chat = member.create("conversations/", session_id="roof")["id"]
    member.create(f"conversations/{chat}/messages/", role="user", content="Hi")
    answer = member.create(f"conversations/{chat}/messages/", role="assistant", content="Hello")["id"]
    with member.scope():
        place = {"tenant_id": member.tenant_id, "conversation_id": chat, "message_id": answer}
        Rating.objects.create(**place, principal=member.principal, value="up", comment="Good", send_text=True)
    data = export(member)

    arrived = imported(other, data)["arrived"]

    assert (arrived["sessions"], arrived["reports"], arrived["ratings"]) == (1, 2, 1)
    assert not any(imported(other, data)["arrived"].values())
    session = other.api.get("/api/v1/sessions/roof/").json()
    assert (session | state, session["status"], only_chat(other).session_id) == (session, "blocked", "roof")
    reports = other.api.get("/api/v1/sessions/roof/reports/").json()["results"]
    assert [(each["summary"], each["client"]) for each in reports] == [
        ("Helped", "teammate@example.com, test"),
        ("Begun", "test"),
    ]
    with other.scope():
        assert Rating.objects.values_list("message_id", "comment", "send_text").get() == (
            path_of(other)[1].id,
            "Good",
            False,
        )
    other.api.patch("/api/v1/sessions/roof/", {"objective": "Mine now"})
    assert omitted(imported(other, data)) == {"setting": ["The session here keeps its own objective."]}
    with zipfile.ZipFile(io.BytesIO(export(team.teammate))) as theirs:
        everything = b"".join(map(theirs.read, theirs.namelist()))
    assert (b"Helped" in everything, b"Begun" in everything, b"Mend it" in everything) == (True, False, False)


def test_a_project_arrives_whole_beside_one_of_its_name_and_then_grows(member, team):
    other = team.outsider
    theirs, ours = (person.create("projects/", name="Flat")["id"] for person in (other, member))
    add_file(other, theirs, "lease.txt", "Theirs")
    add_file(member, ours, "lease.txt", "Ours")
    member.create("conversations/", project=ours)
    assert omitted(imported(other, export(member))) == {}
    add_file(member, ours, "keys.txt", "Two keys")

    arrived = imported(other, export(member))["arrived"]

    assert (arrived["projects"], arrived["files"]) == (0, 1)
    with other.scope():
        names = {
            str(each.id): sorted(ProjectFile.objects.filter(project=each).values_list("name", flat=True))
            for each in Project.objects.all()
        }
    assert names == {theirs: ["lease.txt"], str(only_chat(other).project_id): ["keys.txt", "lease.txt"]}


def test_a_conversation_that_the_zip_has_lost_is_named(member, team):
    member.create("conversations/", title="Lost")
    with zipfile.ZipFile(io.BytesIO(export(member))) as bundle:
        [problem] = imported(team.outsider, zipped({"xsession.json": bundle.read("xsession.json")}))[
            "problems"
        ]
    assert problem == {"conversation": "Lost", "message": "The export lists it, but does not hold it."}
