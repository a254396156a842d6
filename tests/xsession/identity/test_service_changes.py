"""An admin's changes to a service."""

import pytest
from authlib.integrations.requests_client import OAuth2Session

from tests.support.client import Client
from tests.support.model import Say

READ, WRITE = "conversations:read", "conversations:write"


def connect(stack, service):
    oauth = OAuth2Session(service["client_id"], service["client_secret"])
    return Client(stack.url, oauth.fetch_token(f"{stack.url}/oauth/api/token")["access_token"])


@pytest.mark.parametrize(("limit", "tickets"), [(12, 12), (1, 2)])
def test_a_service_runs_as_many_turns_at_once_as_it_is_given(stack, api, model, limit, tickets):
    service = api.post("services/", name="Support")
    assert api.patch(f"services/{service['id']}/", turns_at_once=limit)["turns_at_once"] == limit
    robot, held = connect(stack, service), Say("One moment please", pause_after=1)
    robot.profile(model)
    model.always(held)

    turns = [robot.start(robot.conversation(title="Ticket"), "Help") for _ in range(tickets)]

    model.wait_for(limit)
    # Jobs are claimed in order, so once a later one has run, each of these has had its chance.
    model.queue("Done.")
    api.say(api.conversation(title="Later"), "Hello")
    statuses = [robot.get(f"turns/{turn['id']}/")["status"] for turn in turns]
    assert sorted(statuses) == ["queued"] * (tickets - limit) + ["running"] * limit
    held.release()
    assert {robot.ended(turn)["status"] for turn in turns} == {"completed"}


@pytest.mark.one_process
def test_a_service_keeps_its_secret_through_a_change_and_loses_its_tokens_with_a_scope(stack, api):
    service = api.post("services/", name="Support", scopes=[READ, WRITE])
    url, robot = f"services/{service['id']}/", connect(stack, service)

    api.patch(url, name="Help desk", scopes=[READ, WRITE, "profiles:read"])
    assert robot.get("me/")["name"] == "Help desk"
    assert connect(stack, service).request("GET", "profiles/").ok

    api.patch(url, scopes=[READ])
    assert robot.request("GET", "conversations/").status_code == 401
    assert connect(stack, service).get("me/")["scopes"] == [READ]
    changed = api.get("audit/", action="service.changed")["results"][0]["details"]
    assert (changed["scopes"], changed["before"]) == ([READ], {"scopes": [READ, WRITE, "profiles:read"]})


@pytest.mark.one_process
@pytest.mark.parametrize(
    "change",
    [{"role": "owner"}, {"scopes": ["tenant:write"]}, {"scopes": [READ, WRITE]}, {"turns_at_once": 0}],
    ids=str,
)
def test_a_change_gives_nothing_that_the_role_or_the_callers_token_lacks(team, change):
    url = f"/api/v1/services/{team.admin.create('services/', name='Support', scopes=[READ])['id']}/"
    before = team.admin.api.get(url).json()

    assert team.admin.with_scopes(["tenant:write", READ]).patch(url, change).status_code == 400
    assert team.admin.api.get(url).json() == before
