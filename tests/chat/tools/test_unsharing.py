"""Whose a tool server is once it is shared no longer."""

import pytest

from tests.chat.tools.test_servers import SERVERS, TOKEN, add


@pytest.mark.parametrize("role", ["admin", "member"])
def test_the_teams_token_goes_back_only_to_a_maker_who_is_still_an_admin(team, role):
    path = f"{SERVERS}{add(team.admin, shared=True, token=TOKEN)['id']}/"
    team.owner.api.patch(f"/api/v1/members/{team.admin.principal.id}/", {"role": role})

    assert team.owner.api.patch(path, {"shared": False}).status_code == 200

    gets, loses = (team.admin, team.owner) if role == "admin" else (team.owner, team.admin)
    assert gets.api.get(path).json()["has_token"]
    assert loses.api.get(path).status_code == 404
