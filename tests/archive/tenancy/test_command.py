"""`xsession tenant`, in process."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from allauth.idp.oidc.models import Client
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone

from archive.holds.holds import place_hold
from archive.retention.models import Policy, Review
from archive.tenancy import deletion, preview, server_exports, tables
from chat.models import Conversation, Message, Meter, Project, Quota
from chat.usage.meter import month_of
from profiles import storage
from profiles.audit.log import OPERATOR
from profiles.audit.models import Chain
from profiles.tenants import accounts
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Grant, Group, GroupMember, Principal, Tenant, User
from profiles.tenants.scoping import all_tenants
from tests.archive.offboarding import test_offboarding as offboarding
from tests.archive.sample import Chat
from tests.support import moves
from tests.support.team import Person
from tests.xsession.identity.people import audited

WITHOUT_A_TENANT = {
    "tenants.Tenant": "goes last",
    "audit.Chain": "goes with it",
    "tenants.User": "people.remove_accounts",
    "identity.SecondFactor": "goes with its account",
    "account.EmailAddress": "goes with its account",
    "account.EmailConfirmation": "goes with its account",
    "admin.LogEntry": "goes with its account",
    "sessions.Session": "people.remove_browser_sessions",
    "allauth_idp_oidc.Client": "people.remove_oauth",
    "allauth_idp_oidc.Token": "people.remove_oauth",
    "identity.DeviceCode": "people.remove_oauth",
    "tenants.Attempt": "a hash and a time",
    "chat.Removal": "a number",
    **dict.fromkeys(["auth.Permission", "auth.Group", "auth.Group_permissions"], "unused"),
    "contenttypes.ContentType": "the names of the models",
}


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def listed(*options):
    return {each["slug"]: each for each in json.loads(run("tenant", "list", "--json", *options))}


def every_row():
    return [list(model._base_manager.order_by("pk").values_list()) for model in apps.get_models()]


@pytest.fixture(autouse=True)
def _no_rests(monkeypatch):
    monkeypatch.setattr("archive.tenancy.deletion.REST_SECONDS", 0)
    monkeypatch.setattr("archive.tenancy.services.ENDING_TIME", timedelta(hours=-1))


@pytest.fixture
def no_scrub(monkeypatch):
    """Neither database can be rewritten inside a test's transaction. `test_no_trace` covers it."""
    monkeypatch.setattr("archive.tenancy.deletion.scrub_database", lambda **_: iter(()))


def test_every_model_is_deleted_or_accounted_for():
    labels = {
        model._meta.label for model in apps.get_models(include_auto_created=True) if not model._meta.proxy
    }
    assert labels - {model._meta.label for model in tables.in_order()} == set(WITHOUT_A_TENANT)


def test_the_list_shows_figures_and_caps_and_no_escape(chat, team):
    month = month_of(timezone.now())
    place = {"tenant_id": team.owner.tenant_id, "principal": team.owner.principal}
    Meter.objects.create(**place, month=month, tokens=1500, cost_nanos=2_500_000_000)
    Meter.objects.create(**place, month=month - timedelta(days=31), tokens=7)
    Tenant.objects.filter(slug="acme").update(name="Ac\x1b[2Jme\n", member_cap=10, token_cap=9000)
    run("tenant", "cap", "acme", "--storage", "10GB")
    run("tenant", "suspend", " OTHER ")
    _, acme, other = (" ".join(line.split()) for line in run("tenant", "list").splitlines())
    assert acme.startswith("acme active 5 of 10 ")
    assert acme.endswith(" of 10 GB 1,500 of 9,000 2.5 Ac [2Jme")
    assert other == "other suspended 1 0 bytes 0 0 other"
    assert listed()["acme"]["stored_bytes"] > 100


def test_renaming(team):
    run("tenant", "rename", "acme", " Acme  Corp ")
    run("tenant", "rename", "acme-corp", "--slug", "AC")
    tenant = team.member.api.get("/api/v1/tenant/").json()
    assert (tenant["slug"], tenant["name"]) == ("ac", "Acme Corp")
    assert audited(team.owner)[-2:] == ["tenant.renamed"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["suspend", "acne"], "There is no tenant acne"),
        (["suspend", "acme", "--reason", "x" * 2001], "at most 2,000"),
        (["rename", "acme"], "Give the new name"),
        (["rename", "acme", "Other"], "Another tenant has the slug other"),
        (["rename", "acme", "--name", "a\x1b[0m"], "all of them visible"),
        (["rename", "acme", "--slug", "!"], "a letter or a digit"),
        (["export", "acme", __file__], "exists already"),
    ],
)
def test_bad_input_changes_nothing(team, arguments, message):
    before = every_row()
    with pytest.raises(CommandError, match=message):
        run("tenant", *arguments)
    assert every_row() == before


def test_a_suspended_tenants_export_imports(chat, team, tmp_path):
    moves.archive(team.teammate, Chat(team.teammate).id)
    run("tenant", "suspend", "acme")
    run("tenant", "export", "acme", tmp_path / "out", "--reason", "Leaving")
    [file] = (tmp_path / "out").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    last = json.loads(zipfile.ZipFile(file).read("audit.ndjson").splitlines()[-1])
    assert (last["action"], last["reason"]) == ("tenant.exported", "Leaving")
    with pytest.raises(CommandError, match="suspended"):
        run("import", file, "--owner", team.owner.email, "--tenant", "acme")
    assert "Imported 2, skipped 0" in run("import", file, "--owner", team.outsider.email, "--tenant", "other")
    moves.run_jobs()
    said = Message.objects.order_by("seq").values_list("content")
    assert list(said.filter(tenant=team.outsider.tenant_id)) == list(said.filter(conversation=chat.id))


def test_an_export_that_lacks_a_part_fails(chat, files, tmp_path):
    moves.archive(chat.person, chat.id)
    next(files.rglob("*.zst")).unlink()
    with pytest.raises(CommandError, match=r"MISSING\.txt"):
        run("tenant", "export", "acme", tmp_path / "acme.zip")


def test_without_yes_nothing_changes(chat):
    before = every_row()
    shown = " ".join(run("tenant", "delete", "acme").split())
    assert "members 5 accounts in no other tenant 5 conversations 1" in shown
    assert shown.endswith("Nothing was changed. Add --yes to delete it for good.")
    assert every_row() == before


@pytest.mark.parametrize("cause", ["legal hold", "least age", "least age of a member", "keeps one"])
def test_what_is_kept_refuses_the_deletion(chat, team, cause):
    tenant = {"tenant_id": team.owner.tenant_id}
    if cause == "legal hold":
        team.admin.create("holds/", reason="Suit", conversation=str(chat.id))
    elif cause == "keeps one":
        Review.objects.create(
            **tenant, conversation_id=chat.id, keep_until=timezone.now() + timedelta(days=3)
        )
    else:
        member = team.member.principal if "member" in cause else None
        Policy.objects.create(**tenant, least_age_days=30, member=member)
    assert cause[:9] in run("tenant", "delete", "acme")
    with pytest.raises(CommandError, match=cause[:9]):
        run("tenant", "delete", "acme", "--yes")
    assert audited(team.owner)[-1] == "tenant.deletion_blocked"
    assert chat.get().status_code == 200


def test_content_past_its_least_age_does_not(team):
    with team.owner.scope():
        chat = team.member.create("conversations/")["id"]
        long_ago = timezone.now() - timedelta(days=31)
        Conversation.objects.filter(pk=chat).update(created_at=long_ago, updated_at=long_ago)
        Policy.objects.create(tenant_id=team.owner.tenant_id, least_age_days=30)
    assert "Add --yes" in run("tenant", "delete", "acme")


def test_a_groups_least_age_covers_only_its_members(chat, team):
    tenant = {"tenant_id": team.owner.tenant_id}
    group = Group.objects.create(**tenant, name="Legal", folded_name="legal")
    Policy.objects.create(**tenant, least_age_days=30, group_id=group.id)
    assert "Add --yes" in run("tenant", "delete", "acme")
    GroupMember.objects.create(**tenant, group=group, principal=team.member.principal)
    assert "least age" in run("tenant", "delete", "acme")


@pytest.mark.parametrize(("kind", "values"), [("projects", {}), ("prompts", {"text": "T", "shared": True})])
def test_a_leavers_least_age_covers_what_was_handed_over(team, files, kind, values):
    team.member.create(f"{kind}/", name="N", **values)
    with team.member.scope():
        Policy.objects.create(
            tenant_id=team.member.tenant_id, least_age_days=30, member=team.member.principal
        )
    assert offboarding.offboard(team.admin, team.member, team.teammate)["handed"] == {kind: 1}
    assert "least age" in run("tenant", "delete", "acme")


def test_a_large_group_costs_no_more_queries_and_gives_one_date(team, django_assert_max_num_queries):
    with team.owner.scope():
        tenant = {"tenant_id": team.owner.tenant_id}
        group = Group.objects.create(**tenant, name="Legal", folded_name="legal")
        Policy.objects.create(**tenant, least_age_days=30, group_id=group.id)
        for days in range(20):
            member = Principal.objects.create(**tenant, role="member")
            GroupMember.objects.create(**tenant, group=group, principal=member)
            Project.objects.create(**tenant, owner=member, created_at=timezone.now() - timedelta(days=days))
        with django_assert_max_num_queries(20):
            [stop] = preview.stops()
        assert (
            f"{Project.objects.latest('created_at').created_at + timedelta(days=30):%Y-%m-%d}" in stop.message
        )


def test_once_begun_it_cannot_be_held_or_taken_back(team, tmp_path):
    deletion.begin_deletion(tenant_id=team.owner.tenant_id, who=OPERATOR)
    with team.admin.scope(), pytest.raises(Refusal, match="being deleted"):
        place_hold(actor=team.admin.actor, reason="A request that was under way")
    for arguments in (
        ["tenant", "resume", "acme"],
        ["tenant", "export", "acme", tmp_path / "out.zip"],
        ["adduser", "new@example.com", "--tenant", "acme"],
    ):
        with pytest.raises(CommandError, match="being deleted"):
            run(*arguments)
    assert not list(tmp_path.iterdir())


def test_what_others_use_stays_and_one_record_is_left(chat, team, no_scrub):
    both = Person(team.member.email, "other", "member")
    User.objects.filter(pk=team.admin.user.pk).update(is_operator=True)
    for client, people in {"ours": [team.owner], "shared": [team.owner, both]}.items():
        Client.objects.create(id=client, name=client)
        for each in people:
            Grant.objects.create(tenant_id=each.tenant_id, principal=each.principal, client_id=client)
    deletion.begin_deletion(tenant_id=team.owner.tenant_id, who=OPERATOR, reason="Contract ended")
    head = Chain.objects.get(pk=team.owner.tenant_id).hash
    assert "acme is deleted" in run("tenant", "delete", "acme", "--yes")

    assert {user.email for user in User.objects.all()} == {both.email, team.admin.email, team.outsider.email}
    assert [client.id for client in Client.objects.all()] == ["shared"]
    assert both.api.get("/api/v1/me/").status_code == 200
    record = listed("--deleted")["acme"]
    assert (record["by"], record["reason"], record["last_head"]) == ("command line", "Contract ended", head)
    assert (record["removed"]["conversations"], list(listed())) == (1, ["other"])
    assert (
        Person("owner@example.com", "acme", "owner").api.get("/api/v1/conversations/").json()["results"] == []
    )


def test_a_row_that_arrives_late_goes_too_and_files_wait_for_a_backup(chat, team, no_scrub, monkeypatch):
    tenant_id, answers = team.owner.tenant_id, [True, True]

    def backup_is_running():
        if answers:
            assert list(storage.names())
            Quota.objects.get_or_create(tenant_id=tenant_id, subject="tenant")
        return bool(answers and answers.pop())

    monkeypatch.setattr("archive.tenancy.deletion.backup_is_running", backup_is_running)
    monkeypatch.setattr("archive.tenancy.tables.MOST_ROWS", 2)
    run("tenant", "delete", "acme", "--yes")
    assert (answers, Quota.objects.count(), list(storage.names())) == ([], 0, [])


def test_exports_in_the_data_folder_are_shown_and_go(chat, team, no_scrub, settings, tmp_path):
    settings.XSESSION_DATA_DIR = tmp_path
    ours, theirs = (
        server_exports.write_export(tenant=each.principal.tenant, who=OPERATOR)[0]
        for each in (team.owner, team.outsider)
    )
    assert "exports on the server 1" in " ".join(run("tenant", "delete", "acme", "--yes").split())
    assert not ours.parent.exists()
    # As on a machine where the deletion did not run.
    ours.mkdir(parents=True)
    deletion.remove_exports_of_deleted()
    assert list((tmp_path / "exports").iterdir()) == [theirs.parent]


def test_deleting_the_only_tenant_does_not_revive_the_setup_link(db, files, no_scrub):
    used = accounts.setup_link().split("/")[-2]
    Person("owner@example.com", "acme", "owner")
    run("tenant", "delete", "acme", "--yes")
    with all_tenants(), pytest.raises(Refusal, match="Restart the server"):
        accounts.check_setup_token(used)
    accounts.check_setup_token(accounts.setup_link().split("/")[-2])
