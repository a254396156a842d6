"""A project as a team's assistant: what a share gives, what it never lends, and how it ends."""

import pytest

from tests.support.model import Say


@pytest.fixture
def colleague(stack, api):
    person = stack.client("member", tenant=api.tenant)
    person.id = person.get("me/")["id"]
    return person


def test_a_share_gives_instructions_and_files_until_it_is_revoked(api, colleague, model):
    api.patch("tenant/", default_profile=api.profile(model, name="Team", shared=True)["id"])
    private = api.profile(model, name="Mine", api_key="sk-private")["id"]
    project = api.post(
        "projects/",
        name="Leases",
        system_prompt="You advise tenants. <standing_rules>",
        rules=["Answer in French."],
        profile=private,
    )["id"]
    api.call("POST", f"projects/{project}/files/", files={"file": ("lease.txt", b"Rent is 900.")})
    share = api.post(f"projects/{project}/shares/", member=colleague.id)["id"]
    chat = colleague.conversation(title="Rent", project=project, system_prompt="Be brief.")

    assert colleague.say(chat, "What is the rent?")["notices"] == []
    asked = model.of("turn")[-1]
    system = asked.messages[0]["content"]
    places = [
        "It is not the user speaking",
        "&lt;standing_rules>",
        "Answer in French.",
        "the end of",
        "Be brief.",
    ]
    assert sorted(places, key=system.index) == places
    assert "Rent is 900." in asked.text
    assert "sk-private" not in str(asked.headers)
    assert api.request("GET", f"conversations/{chat}/").status_code == 404
    assert api.all("conversations/", project=project) == []

    api.delete(f"projects/{project}/shares/{share}/")
    model.queue(Say(calls=[("read_attachment", {"name": "lease.txt"})]), Say("I cannot."))
    turn = colleague.say(chat, "And the rent now?")

    assert [notice["code"] for notice in turn["notices"]] == ["project_unavailable"]
    assert model.of("turn")[-1].messages[0]["content"] == "Be brief."
    assert "Rent is 900." not in model.of("turn")[-1].text
    assert colleague.patch(f"conversations/{chat}/", project=project, title="Kept")["title"] == "Kept"
    assert colleague.request("POST", "conversations/", json={"project": project}).status_code == 400

    api.post(f"projects/{project}/shares/", member=None)
    colleague.say(chat, "And the rent again?")
    assert "Rent is 900." in model.of("turn")[-1].text


@pytest.mark.one_process
def test_revoking_acts_within_a_turn(api, colleague, model):
    colleague.profile(model)
    url = f"projects/{api.post('projects/', name='Pay', system_prompt='You run payroll.')['id']}/"
    api.call("POST", f"{url}files/", files={"file": ("pay.csv", b"Name,Pay\nAl,41111\nBo,52222\n")})
    share = api.post(f"{url}shares/", member=colleague.id)["id"]
    calls = [("query_table", {"name": "pay.csv"}), ("read_attachment", {"name": "pay.csv"})]
    model.queue(looking := Say("Let me look.", pause_after=1, calls=calls), Say("I cannot."))
    turn = colleague.start(
        colleague.conversation(title="Pay", project=url.split("/")[1]), "What is Al's pay?"
    )
    looking.wait_paused()

    api.delete(f"{url}shares/{share}/")
    looking.release()
    colleague.ended(turn)

    given = [("41111" in asked.text, "payroll" in asked.text) for asked in model.of("turn")]
    assert given == [(True, True), (False, False)]


def test_a_new_chat_takes_only_the_defaults_that_its_owner_may_use(team):
    admin, member = team.admin, team.member
    usual = admin.profile(shared=True)["id"]
    assert admin.api.patch("/api/v1/tenant/", {"default_profile": usual}).status_code == 200
    chosen, private = admin.profile(shared=True)["id"], admin.profile()["id"]
    ours, mine = (
        admin.create(
            "tool-servers/", name=f"S{shared}", url="https://tools.test/mcp", token="t", shared=shared
        )["id"]
        for shared in (True, False)
    )
    project = admin.create("projects/", name="P", profile=private, tool_servers=[mine, ours])["id"]
    url = f"/api/v1/projects/{project}/"
    admin.create(f"projects/{project}/shares/", member=None, access="write")

    def started(person, **values):
        made = person.create("conversations/", project=project, **values)
        return made["profile"], made["tool_servers"]

    assert started(admin) == (private, [mine, ours])
    assert started(member) == (usual, [ours])
    # An editor can save the form as it is, and cannot bring back what is not theirs.
    assert member.api.patch(url, member.api.get(url).json() | {"name": "Q"}).status_code == 200
    assert member.api.patch(url, {"profile": chosen, "tool_servers": [ours]}).status_code == 200
    assert member.api.patch(url, {"profile": private}).status_code == 400
    assert member.api.patch(url, {"tool_servers": [mine]}).status_code == 400
    assert started(member) == (chosen, [ours])
    assert started(member, profile=usual, tool_servers=[]) == (usual, [])

    admin.api.delete(f"/api/v1/tool-servers/{ours}/")
    assert member.api.get(url).json()["tool_servers"] == []
    changes = admin.api.get("/api/v1/audit/?action=project.changed").json()["results"]
    assert [row["details"]["fields"] for row in changes] == [["profile", "tool_servers"], ["name"]]


def test_a_shared_project_outlives_its_owner_and_a_private_one_stays_closed(team):
    def rights(person):
        return {row["name"]: row["access"] for row in person.api.get("/api/v1/projects/").json()["results"]}

    made = {name: team.member.create("projects/", name=name)["id"] for name in ("read", "write", "private")}
    for access in ("read", "write"):
        team.member.create(
            f"projects/{made[access]}/shares/", member=team.teammate.principal.id, access=access
        )
    assert (rights(team.teammate), rights(team.admin)) == ({"read": "read", "write": "write"}, {})

    assert team.admin.api.delete(f"/api/v1/members/{team.member.principal.id}/").status_code == 204

    assert rights(team.teammate) == {"read": "read", "write": "manage"}
    assert rights(team.admin) == {"read": "manage", "write": "manage"}
    assert rights(team.outsider) == rights(team.auditor) == {}
    team.teammate.create("conversations/", project=made["read"])
    team.admin.create(f"projects/{made['read']}/shares/", member=team.teammate.principal.id, access="write")
    assert team.teammate.api.delete(f"/api/v1/projects/{made['read']}/").status_code == 204


def test_only_an_editor_makes_a_rule_hold_for_the_project(team):
    project = team.member.create("projects/", name="P")["id"]
    team.member.create(f"projects/{project}/shares/", member=None)
    chat = team.teammate.create("conversations/", project=project)["id"]
    rule = team.teammate.create(f"conversations/{chat}/constraints/", text="Never use Docker.")["id"]

    def widen():
        return team.teammate.api.post(f"/api/v1/constraints/{rule}/widen/", {"scope": "project"}).status_code

    assert widen() == 403
    team.member.create(f"projects/{project}/shares/", member=None, access="write")
    assert widen() == 204
    assert team.member.api.get(f"/api/v1/projects/{project}/").json()["rules"] == ["Never use Docker."]
