import pytest

from profiles.tenants.models import Tenant
from tests.profiles.scim.provider import Provider
from tests.xsession.access.routes.gateway import CHAT, calling


@pytest.mark.parametrize(("scope", "status"), [("scim", 200), ("tenant:write", 200), ("members:read", 403)])
def test_either_scope_is_enough(team, scope, status):
    assert Provider(team.admin.with_scopes([scope])).send("GET", "Users").status_code == status


def test_a_token_for_scim_works_nowhere_else(idp):
    responses = [idp.client.get(f"/api/v1/{path}/") for path in ("me", "tenant", "members", "ratings")]
    responses += [idp.client.patch("/api/v1/me/", {}), idp.client.post("/api/v1/tokens/", {"name": "more"})]
    responses += [idp.client.get("/v1/models"), idp.client.post("/v1/chat/completions", CHAT)]
    responses += [idp.client.post("/mcp", calling("session_list"))]
    assert {response.status_code for response in responses} == {403}


def test_only_an_admin_makes_one_and_it_ends_with_their_role(team, idp):
    assert team.member.api.post("/api/v1/tokens/", {"name": "t", "scopes": ["scim"]}).status_code == 400
    team.owner.api.patch(f"/api/v1/members/{team.admin.principal.id}/", {"role": "member"})
    assert idp.send("GET", "Users").status_code == 403


def test_it_can_deactivate_its_own_admin_and_then_ends(team, idp):
    assert idp.set_active(team.admin.principal.id, False)["active"] is False
    assert idp.send("GET", "Users").json()["status"] == "401"


def test_a_suspended_tenant_is_not_provisioned(team, idp):
    with team.owner.scope():
        Tenant.objects.update(suspended_at="2026-01-01T00:00:00Z")
    assert "suspended" in idp.send("GET", "Users").json()["detail"]


def test_a_sync_does_not_use_up_its_admins_requests(team, idp, settings):
    settings.XSESSION_REQUESTS_PER_MINUTE = 1
    assert idp.send("GET", "Schemas").status_code == 200
    assert int(idp.send("GET", "Schemas")["Retry-After"]) > 0
    assert team.admin.api.get("/api/v1/me/").status_code == 200
