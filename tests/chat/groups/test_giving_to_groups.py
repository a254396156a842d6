"""What a group is given reaches its members and nobody else, and goes when they leave."""

import pytest

from tests.support import moves

SECRET = "sk-the-teams-key"
GIVABLE = {
    "profiles": {"name": "Model", "base_url": "https://models.test/v1", "model": "m", "api_key": SECRET},
    "tool-servers": {"name": "Tools", "url": "https://tools.test/mcp", "token": SECRET},
}
SHAREABLE = {"conversations": {"title": "Merger"}, "sessions": {}, "projects": {"name": "Merger"}}


@pytest.fixture
def legal(team):
    """A group of `member` alone."""
    return team.admin.create("groups/", name="Legal", members=[team.member.principal.id])["id"]


def call(person, method, path, **body):
    return getattr(person.api, method)(f"/api/v1/{path}", body)


def rows(person, path):
    return person.api.get(f"/api/v1/{path}").json()["results"]


def who_has(team, path):
    people = ("owner", "admin", "member", "teammate", "outsider")
    return [name for name in people if call(getattr(team, name), "get", path).status_code == 200]


def make(person, kind, **fields):
    return f"{kind}/{person.create(f'{kind}/', **(GIVABLE | SHAREABLE).get(kind, {}) | fields)['id']}/"


def leave(team, group):
    assert (
        call(team.admin, "delete", f"groups/{group}/members/{team.member.principal.id}/").status_code == 204
    )


@pytest.mark.parametrize("kind", GIVABLE)
def test_a_group_uses_what_an_admin_gave_it_and_neither_reads_nor_redirects_the_key(team, legal, kind):
    path = make(team.admin, kind, groups=[legal])

    assert who_has(team, path) == ["owner", "admin", "member"]
    shown = call(team.member, "get", path)
    assert [shown.json()[name] for name in ("groups", "given_out", "editable")] == [[legal], True, False]
    assert SECRET not in shown.text
    assert call(team.member, "patch", path, name="Mine").status_code == 403
    assert call(team.owner, "patch", path, **shown.json()).json()["groups"] == [legal]
    if kind == "profiles":
        probe = {"base_url": shown.json()["base_url"], "profile": shown.json()["id"]}
        assert call(team.member, "post", "profiles/probe/", **probe).status_code == 403

    leave(team, legal)
    assert who_has(team, path) == ["owner", "admin"]


@pytest.mark.parametrize("kind", GIVABLE)
def test_only_an_admin_gives_one_and_only_to_a_group_of_the_tenant(team, legal, kind):
    own = make(team.member, kind, groups=[])
    assert call(team.member, "patch", own, groups=[legal]).status_code == 403
    assert call(team.member, "post", f"{kind}/", **GIVABLE[kind], groups=[legal]).status_code == 403
    assert list(
        call(team.outsider, "post", f"{kind}/", **GIVABLE[kind], groups=[legal]).json()["fields"]
    ) == ["groups"]
    assert who_has(team, own) == ["member"]


@pytest.mark.parametrize("kind", GIVABLE)
def test_the_teams_key_never_falls_to_a_maker_who_is_an_admin_no_longer(team, legal, kind):
    other = team.admin.create("groups/", name="Other")["id"]
    orphan, taken_back = make(team.admin, kind, groups=[legal]), make(team.admin, kind, groups=[other])
    call(team.owner, "patch", f"members/{team.admin.principal.id}/", role="member")

    call(team.owner, "delete", f"groups/{legal}/")
    assert call(team.owner, "patch", orphan, groups=[], name="Kept").json()["given_out"] is True
    assert call(team.owner, "patch", taken_back, groups=[]).json()["given_out"] is False

    assert who_has(team, orphan) == who_has(team, taken_back) == ["owner"]


def test_a_groups_summaries_are_never_written_by_a_personal_profile(team, legal):
    personal, cheap = team.admin.profile()["id"], team.admin.profile(groups=[legal])["id"]
    path = make(team.admin, "profiles", summary_profile=personal)
    assert list(call(team.admin, "patch", path, groups=[legal]).json()["fields"]) == ["summary_profile"]
    assert call(team.admin, "patch", path, groups=[legal], summary_profile=cheap).status_code == 200

    call(team.admin, "patch", f"profiles/{cheap}/", groups=[])

    assert call(team.member, "get", path).json()["summary_profile"] is None


def test_the_gateway_lists_a_groups_models_to_its_members(team, legal):
    models = [{"model": "a"}, {"model": "b"}]
    team.admin.create("profiles/bulk/", base_url="https://models.test/v1", models=models, groups=[legal])

    def listed(person):
        return [each["id"] for each in person.api.get("/v1/models").json()["data"]]

    assert (listed(team.member), listed(team.teammate)) == (["a", "b"], [])
    leave(team, legal)
    assert listed(team.member) == []


def test_any_member_gives_a_prompt_to_a_group(team, legal):
    path = make(team.teammate, "prompts", name="Review", text="Find the risks", groups=[legal])
    assert who_has(team, path) == ["member", "teammate"]
    assert call(team.member, "patch", path, text="Mine").status_code == 403
    call(team.admin, "delete", f"groups/{legal}/")
    assert who_has(team, path) == ["teammate"]


@pytest.mark.parametrize("kind", SHAREABLE)
def test_a_groups_share_is_never_the_tenants(team, legal, kind):
    path = make(team.owner, kind)
    share = team.owner.create(f"{path}shares/", group=legal)
    assert (share["member"], share["group"], share["access"]) == (None, legal, "read")
    assert who_has(team, path) == ["owner", "member"]
    assert [len(rows(each, "notifications/")) for each in (team.member, team.teammate)] == [1, 0]

    everyone = team.owner.create(f"{path}shares/", member=None)["id"]
    assert team.owner.create(f"{path}shares/", **share | {"access": "write"})["id"] == share["id"]
    assert {each["group"]: each["access"] for each in rows(team.owner, f"{path}shares/")} == {
        None: "read",
        legal: "write",
    }
    call(team.owner, "delete", f"{path}shares/{everyone}/")
    assert who_has(team, path) == ["owner", "member"]
    said = [each["details"] for each in rows(team.admin, "audit/") if each["action"].endswith(".shared")]
    assert (said[0]["group"], "member" in said[0]) == (legal, False)

    call(team.admin, "delete", f"groups/{legal}/")
    assert who_has(team, path) == ["owner"]
    assert rows(team.owner, f"{path}shares/") == []


def test_an_admin_sees_what_a_group_was_given_and_none_of_its_members_text(team, legal):
    for kind in GIVABLE:
        make(team.admin, kind, groups=[legal])
    make(team.teammate, "prompts", name="Merger", text="Merger", groups=[legal])
    for kind in ("conversations", *SHAREABLE):
        team.teammate.create(f"{make(team.teammate, kind)}shares/", group=legal)
    call(team.admin, "patch", f"quotas/{legal}/", tokens=1000)
    team.admin.create("policies/", name="Keep", group=legal, least_age_days=30)

    given = call(team.admin, "get", f"groups/{legal}/given/").json()["given"]

    assert {each["kind"]: (each["count"], *each["names"]) for each in given} == {
        "profile": (1, "Model"),
        "tool_server": (1, "Tools"),
        "prompt": (1,),
        "project": (1,),
        "session": (1,),
        "conversation": (2,),
        "quota": (1,),
        "policy": (1, "Keep"),
    }


def test_a_share_needs_exactly_one_grantee(team, legal):
    path = make(team.owner, "conversations")
    foreign = team.outsider.create("groups/", name="Legal")["id"]
    for body in (
        {},
        {"group": None},
        {"group": foreign},
        {"group": legal, "member": team.admin.principal.id},
    ):
        assert call(team.owner, "post", f"{path}shares/", **body).status_code == 400, body
    assert rows(team.owner, f"{path}shares/") == []


def test_the_strongest_access_wins(team, legal):
    readers = team.admin.create("groups/", name="Readers", members=[team.member.principal.id])["id"]
    project, chat = make(team.owner, "projects"), make(team.owner, "conversations")
    for path in (project, chat):
        team.owner.create(f"{path}shares/", group=legal, access="write")
        team.owner.create(f"{path}shares/", group=readers)
        team.owner.create(f"{path}shares/", member=team.member.principal.id)

    def access():
        return call(team.member, "get", project).json()["access"], call(team.member, "get", chat).json()[
            "writable"
        ]

    assert access() == ("write", True)
    assert len(rows(team.member, "conversations/?shared=true")) == len(rows(team.member, "projects/")) == 1
    leave(team, legal)
    assert access() == ("read", False)


@pytest.mark.parametrize("deleted", [False, True])
def test_an_archive_brings_back_a_groups_share_and_no_wider_one(team, legal, deleted):
    path = make(team.owner, "conversations")
    team.owner.create(f"{path}messages/", role="user", content="The price is secret")
    team.owner.create(f"{path}shares/", group=legal)
    archive = moves.archive(team.owner, path.split("/")[1])["id"]
    assert who_has(team, path) == ["owner"]
    if deleted:
        call(team.admin, "delete", f"groups/{legal}/")

    team.owner.create(f"archives/{archive}/restore/")
    moves.run_jobs()

    assert who_has(team, f"{path}messages/") == (["owner"] if deleted else ["owner", "member"])


def test_a_leaver_loses_a_sessions_id_unless_another_group_has_it(
    team, legal, django_capture_on_commit_callbacks
):
    other = team.admin.create("groups/", name="Other", members=[team.member.principal.id])["id"]
    for key, given in (("lost", [legal]), ("kept", [legal, other])):
        team.owner.create("sessions/", id=key)
        for group in given:
            team.owner.create(f"sessions/{key}/shares/", group=group)
    chats = [make(team.member, "conversations", session_id=key) for key in ("lost", "kept", "own")]

    with django_capture_on_commit_callbacks(execute=True):
        leave(team, legal)

    assert [call(team.member, "get", path).json()["session_id"] or "" for path in chats] == [
        "",
        "kept",
        "own",
    ]


def test_a_hold_on_a_member_covers_the_project_that_their_group_edits(team, legal):
    path = make(team.owner, "projects")
    team.owner.create(f"{path}shares/", group=legal, access="write")
    team.admin.create("holds/", reason="Case 7", member=team.member.principal.id)
    assert call(team.owner, "delete", path).json()["code"] == "legal_hold"

    leave(team, legal)
    later = make(team.owner, "projects")
    team.owner.create(f"{later}shares/", group=legal, access="write")
    assert [call(team.owner, "delete", each).status_code for each in (path, later)] == [409, 204]
