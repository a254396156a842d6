import pytest

SESSIONS, NOTES = "/api/v1/sessions/", "/api/v1/sessions/notes/"


def share(owner, person, access):
    return owner.create("sessions/notes/shares/", member=person and person.principal.id, access=access)


def session_of(person, conversation):
    return person.api.get(f"/api/v1/conversations/{conversation['id']}/").json()["session_id"]


def test_one_id_names_a_session_for_each_person(team):
    for person in (team.member, team.teammate):
        person.create("conversations/", session_id="notes")
        person.api.patch(NOTES, {"objective": person.email})
        person.create("sessions/notes/reports/", summary=person.email)

    for person in (team.member, team.teammate):
        assert person.api.get(NOTES).json()["objective"] == person.email
        assert [row["summary"] for row in person.api.get(f"{NOTES}reports/").json()["results"]] == [
            person.email
        ]
    assert team.admin.api.get(NOTES).status_code == 404


def test_deleting_a_session_leaves_a_namesake_and_its_conversations(team):
    mine, theirs = (
        each.create("conversations/", session_id="notes") for each in (team.member, team.teammate)
    )

    assert team.member.api.delete(NOTES).status_code == 204

    assert (session_of(team.member, mine), session_of(team.teammate, theirs)) == (None, "notes")
    assert team.teammate.api.get(NOTES).status_code == 200


@pytest.mark.parametrize(("access", "status"), [("read", 403), (" Write", 201)])
def test_a_share_gives_the_access_that_it_names(team, access, status):
    team.member.create("sessions/", id="notes", objective="Ship it")
    share(team.member, team.teammate, access)

    seen = team.teammate.api.get(NOTES).json()
    assert (seen["objective"], seen["writable"], seen["deletable"]) == ("Ship it", status == 201, False)
    assert team.teammate.api.get(SESSIONS).json()["results"] == [seen]
    assert team.teammate.api.post(f"{NOTES}reports/", {"summary": "Done"}).status_code == status


def test_sharing_again_sets_the_access(team):
    team.member.create("sessions/", id="notes")
    first, second = share(team.member, team.teammate, "write"), share(team.member, team.teammate, "read")

    assert (second["id"], second["access"]) == (first["id"], "read")
    assert team.teammate.api.patch(NOTES, {"label": "Mine"}).status_code == 403


def test_no_one_can_put_their_session_in_the_place_of_one_that_a_person_uses(team):
    team.member.create("sessions/", id="notes", label="Member's")
    team.admin.create("sessions/", id="notes", label="Admin's")
    share(team.admin, team.teammate, "read")
    team.owner.create("sessions/", id="notes", label="Owner's")
    share(team.owner, None, "write")

    assert team.member.api.get(NOTES).json()["label"] == "Member's"
    assert [row["label"] for row in team.member.api.get(SESSIONS).json()["results"]] == ["Member's"]
    assert team.teammate.api.get(NOTES).json()["label"] == "Admin's"
    assert team.teammate.create("sessions/", id="notes", label="Teammate's")["label"] == "Teammate's"


def test_a_program_that_creates_or_else_joins_stays_in_the_session_that_it_was_given(team):
    team.member.create("sessions/", id="notes")
    share(team.member, team.teammate, "write")

    assert team.teammate.api.post(SESSIONS, {"id": "notes"}).json()["code"] == "session_exists"


def test_revoking_ends_the_access_and_detaches_the_conversations_of_who_lost_it(team):
    mine = team.member.create("conversations/", session_id="notes")
    given = share(team.member, team.teammate, "write")
    theirs = team.teammate.create("conversations/", session_id="notes")

    assert team.member.api.delete(f"{NOTES}shares/{given['id']}/").status_code == 204

    assert team.teammate.api.get(NOTES).status_code == 404
    assert (session_of(team.member, mine), session_of(team.teammate, theirs)) == ("notes", None)


def test_the_list_has_for_each_id_the_session_that_it_opens(team):
    for person, to in ((team.admin, team.teammate), (team.owner, None)):
        person.create("sessions/", id="notes", label=person.email)
        share(person, to, "write")

    for person, label in ((team.teammate, team.admin.email), (team.member, team.owner.email)):
        opened = person.api.get(NOTES).json()
        assert (person.api.get(SESSIONS).json()["results"], opened["label"]) == ([opened], label)
