from datetime import timedelta

from django.utils import timezone
from rest_framework.test import APIClient

from profiles.tenants.models import Token


def using(token):
    return APIClient(headers={"Authorization": f" bearer  {token['token']} "})


def test_a_token_is_shown_once_and_stored_as_a_hash(team):
    token = team.member.create("tokens/", name="script")
    assert using(token).get("/api/v1/me/").status_code == 200
    with team.member.scope():
        assert token["token"] not in str(list(Token.objects.values()))
    assert token["token"] not in team.member.api.get("/api/v1/tokens/").content.decode()


def test_an_expired_or_revoked_token_is_refused(team):
    expired, revoked = (team.member.create("tokens/", name=name) for name in ("expired", "revoked"))
    with team.member.scope():
        Token.objects.filter(pk=expired["id"]).update(expires_at=timezone.now())
    team.member.api.delete(f"/api/v1/tokens/{revoked['id']}/")
    assert [using(token).get("/api/v1/me/").status_code for token in (expired, revoked)] == [401, 401]


def test_a_token_makes_none_that_is_wider_or_lives_longer(team):
    expiry = (timezone.now() + timedelta(hours=1)).isoformat()
    parent = team.owner.create("tokens/", name="parent", scopes=["tokens:write"], expires_at=expiry)

    wider = using(parent).post("/api/v1/tokens/", {"name": "child", "scopes": ["tenant:write"]})
    child = using(parent).post("/api/v1/tokens/", {"name": "child"}).json()

    assert wider.status_code == 400
    assert (child["scopes"], child["expires_at"]) == (["tokens:write"], parent["expires_at"])


def test_a_token_loses_what_its_role_lost(team):
    team.owner.api.patch(f"/api/v1/members/{team.admin.principal.id}/", {"role": "member"})
    assert team.admin.api.get("/api/v1/invitations/").status_code == 403
