"""The upgrade reads from the audit log what the first release did not store."""

from importlib import import_module
from types import SimpleNamespace

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from profiles.tenants.models import Grant, Invitation, Sponsorship, Token
from tests.profiles.tenants.test_links import REAL, reset_link, use

NAME = "0003_origins_from_the_audit_log"


def origins():
    return [
        set(Token.objects.values_list("pk", "by_operator")),
        set(Grant.objects.values_list("pk", "secret_shown_to", "made_with")),
        set(Invitation.objects.values_list("pk", "made_with")),
        set(Sponsorship.objects.values_list("member", "sponsor", "kind")),
    ]


def test_it_finds_the_origins_that_are_stored_today(team):
    team.teammate.browser().post("/api/v1/tokens/", {"name": "from the portal"})
    service = team.admin.create("services/", name="Nightly")
    team.owner.create(f"services/{service['id']}/secret/")
    team.admin.create("invitations/", email="waiting@example.com")
    use(team.admin.create("invitations/", email="new@example.com")["link"], REAL)
    use(reset_link(team.owner, team.member.principal.id), REAL)
    reset_link(team.owner, team.auditor.principal.id)

    with team.admin.scope():
        today = origins()
        Token.objects.update(by_operator=False)
        Grant.objects.update(secret_shown_to=None, made_with=None)
        Invitation.objects.update(made_with=None)
        Sponsorship.objects.all().delete()
        apps = MigrationLoader(connection).project_state(("identity", NAME)).apps
        import_module(f"profiles.identity.migrations.{NAME}").fill(
            apps, SimpleNamespace(connection=connection)
        )
        assert origins() == today
        assert len(today[3]) == 2
