"""What ends with a token."""

from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.test import Client
from django.utils import timezone

from profiles.tenants.models import Token
from tests.xsession.identity.people import Browser, audited


def holding(secret):
    return Browser(headers={"Authorization": f"Bearer {secret}"})


def made(by, path, **body):
    response = by.post(f"/api/v1/{path}", body)
    assert response.status_code in (200, 201), response.text
    return response.json()


def oauth(name, service, **form):
    form |= {key: service[key] for key in ("client_id", "client_secret")}
    return Client().post(f"/oauth/api/{name}", urlencode(form), "application/x-www-form-urlencoded")


def fetch(service):
    return oauth("token", service, grant_type="client_credentials").json()


def admin_service(by):
    service = made(by, "services/", name="Nightly", role="admin")
    return service, holding(fetch(service)["access_token"])


def test_a_revoked_token_takes_along_all_that_was_made_with_it(team):
    parent, sibling = (team.admin.create("tokens/", name=name) for name in ("parent", "sibling"))
    child = holding(made(holding(parent["token"]), "tokens/", name="child")["token"])
    grandchild = holding(made(child, "tokens/", name="grandchild")["token"])
    service, robot = admin_service(grandchild)
    robots_own = holding(made(robot, "tokens/", name="own")["token"])
    second, second_robot = admin_service(robots_own)
    links = [
        made(second_robot, "invitations/", email="new@example.com")["link"],
        made(child, f"members/{team.member.principal.id}/password-link/")["link"],
    ]

    team.owner.api.delete(f"/api/v1/tokens/{parent['id']}/")

    assert [each.me() for each in (child, grandchild, robot, robots_own, second_robot)] == [None] * 5
    assert [fetch(each).get("error") for each in (service, second)] == ["invalid_client"] * 2
    assert [Client().get(link).status_code for link in links] == [404, 404]
    assert holding(sibling["token"]).me()
    assert audited(team.owner)[-3:] == ["service.secret_revoked"] * 2 + ["token.revoked"]

    renewed = team.owner.create(f"services/{service['id']}/secret/")
    assert holding(fetch(renewed)["access_token"]).me()["id"] == service["id"]
    assert fetch(service)["error"] == "invalid_client"


def test_a_service_does_not_outlive_its_token_by_renewing_its_own_secret(team):
    parent = team.admin.create("tokens/", name="parent")
    service, robot = admin_service(holding(parent["token"]))
    renewed = made(admin_service(robot)[1], f"services/{service['id']}/secret/")
    assert "access_token" in fetch(renewed)

    team.admin.api.delete(f"/api/v1/tokens/{parent['id']}/")
    assert fetch(renewed)["error"] == "invalid_client"


def test_a_token_that_its_app_revokes_takes_its_children_along(team):
    service = team.admin.create("services/", name="Nightly")
    secret = fetch(service)["access_token"]
    child = holding(made(holding(secret), "tokens/", name="child")["token"])

    assert oauth("revoke", service | {"client_secret": "wrong"}, token=secret).status_code == 401
    assert child.me()
    assert oauth("revoke", service, token=secret).status_code == 200
    assert child.me() is None


def test_ending_a_grant_finds_what_its_expired_tokens_made(team):
    service, robot = admin_service(team.admin.api)
    second, _ = admin_service(robot)
    with team.admin.scope():
        Token.objects.filter(prefix="").update(expires_at=timezone.now() - timedelta(days=30))
    fetch(service)
    assert "access_token" in fetch(second)

    team.admin.create(f"services/{service['id']}/secret/")
    assert fetch(second)["error"] == "invalid_client"


@pytest.mark.parametrize("how", ["removed", "demoted"])
def test_a_former_admin_keeps_no_way_in_through_a_service(team, how):
    (service, robot), (others, _) = admin_service(team.admin.browser()), admin_service(team.owner.browser())
    url = f"/api/v1/members/{team.admin.principal.id}/"
    team.owner.api.delete(url) if how == "removed" else team.owner.api.patch(url, {"role": "member"})

    assert (robot.me(), fetch(service).get("error")) == (None, "invalid_client")
    assert "access_token" in fetch(others)
