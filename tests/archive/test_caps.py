"""The operator's caps on storage, members and spending."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from archive.stored_bytes import stored_bytes
from archive.tenancy.caps import parse_cap, recount_storage
from chat.files import blobs
from chat.usage.allowance import require_allowance
from chat.usage.caps import spelled
from chat.usage.low_quota import warn_if_low
from chat.usage.storage_cap import require_room
from profiles.tenants.errors import Refusal
from profiles.tenants.models import User
from tests.archive.imports.exports import gpt_line
from tests.archive.imports.running import counts, imported
from tests.chat.usage.spending import spend
from tests.chat.usage.test_quotas import send
from tests.profiles.scim.provider import Provider, op, patch_of
from tests.profiles.tenants.test_links import REAL, use, xsession
from tests.support.moves import archive, run_jobs
from tests.xsession.identity.people import Browser
from tests.xsession.identity.test_sso import acme, server  # noqa: F401

FULL = (413, "storage_cap_reached")


def cap(**caps):
    return xsession("tenant", "cap", "acme", *(f"--{name}={value}" for name, value in caps.items()))


def used(team, measure):
    caps = team.owner.api.get("/api/v1/usage/caps/").json()["caps"]
    return next(each["used"] for each in caps if each["measure"] == measure)


def upload(person, path, data):
    return person.api.post(f"/api/v1/{path}", {"file": SimpleUploadedFile("a.txt", data)}, format="multipart")


def refusal(response):
    return response.status_code, response.json().get("code")


@pytest.mark.parametrize(
    ("measure", "amount", "spellings"),
    [
        (
            "storage",
            10**10,
            ["10GB", " 10 gb ", "10G", "\ufeff10,000 MB", "10000000000", "10_000_000_000 bytes"],
        ),
        ("storage", 3 * 2**29, ["1.5GiB", "1,5 gib", "1536Mi"]),
        ("storage", 1_234_567, ["1,234,567 B"]),
        ("tokens", 2_500_000, ["2.5M", "2,500,000", "2 500 000", "2500k", "2.5 million"]),
        ("members", 0, ["0"]),
        ("cost", 99_500_000_000, ["99.5", "$99.50", "99,50 €"]),
    ],
)
def test_a_cap_is_read_as_people_type_it_and_written_so_that_it_reads_back(measure, amount, spellings):
    assert {parse_cap(measure, each) for each in [*spellings, spelled(measure, amount)]} == {amount}
    assert parse_cap(measure, " None") is None


@pytest.mark.parametrize("measure", ["storage", "members", "tokens", "cost"])
def test_what_is_no_cap_is_refused_by_name(measure):
    unclear = ["1,000"] if measure == "cost" else ["1.000", "2.5"]
    for text in ["", "-1", "lots", "10 parsecs", "1.2.3k", "nan", "9" * 29, "9" * 5000, *unclear]:
        with pytest.raises(Refusal, match=f"cap on {measure}"):
            parse_cap(measure, text)


def test_the_command_changes_only_what_is_named_and_audits_each_change_once(team):
    cap(storage="10 GiB", members=5, cost="$20")
    cap(members=5)
    with pytest.raises(CommandError, match="no cap on tokens"):
        cap(members=6, tokens="many")

    assert cap(storage="none").splitlines()[:4] == [
        "storage  no cap",
        "members  5 of 5, which is reached",
        "tokens   no cap",
        "cost     0 of 20 USD",
    ]
    rows = team.owner.api.get("/api/v1/audit/?action=tenant.caps_changed").json()["results"]
    assert [row["details"]["after"] for row in rows] == [
        {"storage": None},
        {"storage": 10 * 2**30, "members": 5, "cost": "20"},
    ]
    assert team.outsider.api.get("/api/v1/usage/caps/").json()["caps"] == []


def test_the_spending_cap_holds_whatever_the_owner_does_to_quotas_and_prices(team, django_assert_num_queries):
    free = team.owner.profile(shared=True, input_price="0")
    cap(tokens=1000)
    owner = team.owner.api
    assert owner.patch("/api/v1/quotas/tenant/", {"tokens": None}).status_code == 200
    assert owner.patch("/api/v1/quotas/cap/", {"tokens": None}).status_code == 404
    assert owner.patch("/api/v1/tenant/", {"token_cap": None}).status_code == 400
    assert owner.patch("/api/v1/usage/caps/", {}).status_code == 405

    spend(team.teammate, free, 999)
    with team.member.scope(), django_assert_num_queries(2):
        assert require_allowance(team.member.principal.id).state == "warning"
    spend(team.member, free, 1)
    with team.member.scope():
        warn_if_low(team.member.principal.id)

    refused = send(team.owner)
    assert refusal(refused) == (429, "quota_exceeded")
    assert "cap of 1,000 tokens is used up" in refused.json()["message"]
    assert "operator can raise it" in refused.json()["message"]
    assert "monthly cap" in owner.get("/api/v1/notifications/").text
    cap(tokens="none")
    assert send(team.owner).status_code == 202


def test_the_member_cap_refuses_newcomers_and_their_link_waits_for_a_free_place(team):
    link = team.admin.create("invitations/", email="new@example.com")["link"]
    cap(members=5)

    assert "cap of 5 members" in Browser().submit(link, password=REAL, again=REAL).text
    invited = team.admin.api.post("/api/v1/invitations/", {"email": "next@example.com"})
    assert refusal(invited) == (409, "member_cap_reached")
    with pytest.raises(CommandError, match="cap of 5 members"):
        xsession("adduser", "next@example.com", "--tenant", "acme")
    xsession("adduser", team.member.email, "--tenant", "acme", "--role", "auditor")

    team.admin.api.delete(f"/api/v1/members/{team.teammate.principal.id}/")
    assert use(link, REAL).me()["email"] == "new@example.com"


@pytest.mark.one_process
def test_the_member_cap_holds_for_single_sign_on_and_for_a_return_by_scim(team, acme):  # noqa: F811
    directory = Provider(team.admin.with_scopes(["scim"]))
    listed = directory.user("new@example.com")
    cap(members=6)

    browser, answer = acme.arrive(subject="sub-2", email="next@example.com")
    assert (browser.me(), "cap of 6 members" in answer.text) == (None, True)
    assert not User.objects.filter(email="next@example.com").exists()
    assert acme.arrive()[0].me()["id"] == listed, "SCIM gave them their place"

    directory.set_active(listed, False)
    assert acme.arrive(subject="sub-2", email="next@example.com")[0].me()
    back = directory.send("PATCH", f"Users/{listed}", patch_of(op("replace", "active", True)))
    assert "cap of 6 members" in back.json()["detail"]


def test_an_upload_must_fit_and_a_deletion_makes_room_at_once(
    team, files, django_capture_on_commit_callbacks
):
    member = team.member
    chat = f"conversations/{member.create('conversations/')['id']}/attachments/"
    project = f"projects/{member.create('projects/', name='P')['id']}/files/"
    cap(storage="10KB")
    first = upload(member, chat, b"a" * 6000).json()["id"]

    for path in (chat, project, "imports/"):
        assert refusal(refused := upload(member, path, b"b" * 6000)) == FULL
    assert "6 KB of its cap of 10 KB, and this needs 6 KB more" in refused.json()["message"]
    assert len([path for path in files.rglob("*") if path.is_file()]) == 1

    with member.scope(), django_capture_on_commit_callbacks(execute=True):
        member.api.delete(f"/api/v1/{chat}{first}/")
    assert upload(member, project, b"b" * 6000).status_code == 201
    assert upload(member, chat, b"b" * 6000).status_code == 201, "the same content is stored once"


def test_a_full_tenant_still_talks_archives_restores_exports_and_deletes(team, chat):
    api, before = team.member.api, stored_bytes(team.member.tenant_id)
    journal = api.get(f"{chat.url}journal/").getvalue()
    cap(storage=0)

    assert refusal(api.post(f"{chat.url}fork/")) == FULL
    assert refusal(upload(team.member, "conversations/recover/", journal)) == FULL
    assert stored_bytes(team.member.tenant_id) == before

    chat.append("assistant", "An answer is always kept.")
    stored = archive(team.member, chat.id)
    team.member.create(f"archives/{stored['id']}/restore/")
    run_jobs()
    assert api.get(chat.url).json()["status"] == "active"
    assert send(team.member).status_code == 202
    assert api.get("/api/v1/export/").getvalue().startswith(b"PK")
    assert api.delete(chat.url).status_code < 300


def test_an_import_stops_at_the_cap_and_goes_on_when_it_is_given_again(team, files):
    conversations = [gpt_line(f"{n} " + "x " * 2500, id=f"c{n}") for n in range(3)]
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("conversations.json", json.dumps(conversations))
    export = file.getvalue()
    cap(storage="8KB")

    account = imported(team.member, export)

    assert (account["status"], counts(account)) == ("failed", (2, 0, 0))
    assert "raise the cap" in account["problems"][-1]["message"]
    cap(storage="1MB")
    assert counts(imported(team.member, export)) == (1, 0, 2)


def test_the_check_reads_one_row_and_the_recount_finds_text(team, files, django_assert_num_queries):
    tenant_id = team.member.tenant_id
    cap(storage="1KB")
    team.member.create("prompts/", name="P", text="x" * 599)
    with team.member.scope():
        blobs.reserve(tenant_id, io.BytesIO(b"y" * 400))
        with django_assert_num_queries(1):
            require_room(tenant_id)
    assert used(team, "storage") == "400"

    recount_storage()

    assert used(team, "storage") == "1000"
    with team.member.scope(), pytest.raises(Refusal, match="1 KB of its cap of 1 KB"):
        require_room(tenant_id)


def test_callers_at_once_cannot_take_the_same_room_or_the_same_place(stack):
    owner = stack.client()
    chat = owner.conversation()
    stack.command("tenant", "cap", owner.tenant, "--storage", "25KB", "--members", "2")

    def attach(letter):
        file = {"file": ("a.txt", letter.encode() * 10_000)}
        return owner.request("POST", f"conversations/{chat}/attachments/", files=file).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(attach, "abcd")) == [201, 201, 413, 413]
    assert stack.python(JOIN_AT_ONCE.format(slug=owner.tenant)) == ["joined"] + ["member_cap_reached"] * 3


JOIN_AT_ONCE = """
from concurrent.futures import ThreadPoolExecutor
from django.db import connection
from profiles.tenants import accounts, errors

def join(number):
    try:
        accounts.add_user(email=f"{{number}}@{slug}.example.com", tenant="{slug}", role=None)
        return "joined"
    except errors.Refusal as refusal:
        return refusal.code
    finally:
        connection.close()

with ThreadPoolExecutor(4) as pool:
    result = sorted(pool.map(join, range(4)))
"""
