"""A team's backups, case export, tenant export and audit log, as each release wrote them, open whole."""

import json
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from tests.archive.imports.test_imports import outcome
from tests.chat.recall.chats import ask, indexed
from tests.released import write_team as written
from tests.released.test_stored import as_then
from tests.support.cases import unzipped
from tests.support.client import Client
from tests.support.receivers import Receiver
from tests.support.stack import Stack
from tests.support.waiting import wait_until

pytestmark = pytest.mark.both_modes
TEAMS = sorted(Path(__file__).parent.glob("*/team"))


@pytest.fixture(scope="module", params=TEAMS, ids=lambda folder: folder.parent.name)
def team(request, tmp_path_factory, postgres):
    """The restored installation. Its answers are taken first, so the tests may change it in any order."""
    folder, record = request.param, json.loads((request.param / "record.json").read_text())
    keys, settings = folder / "encryption.keys", {"XSESSION_ENCRYPT_FILES": "true"}
    if postgres:
        settings["database_url"] = postgres.url(postgres.new_database())
        settings["XSESSION_ENCRYPTION_KEYS"] = keys.read_text()
    with closing(Stack(tmp_path_factory.mktemp("team"), **settings)) as stack:
        backup = folder / f"{'postgresql' if postgres else 'sqlite'}.zip.enc"
        written.operate(stack, "restore-backup", backup, "--key-file", keys)
        people = {name: Client(stack.url, token) for name, token in record["tokens"].items()}
        stack.start()
        indexed(people["member"])
        now = {
            name: {route: people[name].get(route) for route in then}
            for name, then in record["answers"].items()
        }
        yield SimpleNamespace(folder=folder, stack=stack, now=now, **people, **record)


def test_every_answer_is_as_it_was(team):
    for name, answers in team.answers.items():
        for route, then in answers.items():
            assert as_then(team.now[name][route], then) == then, route

    [usage] = [answer for route, answer in team.now["owner"].items() if route.startswith("usage/")]
    assert usage["total"]["cached_tokens"] == 400
    assert team.now["member"]["memory/status/"]["archives"] == 1
    assert [group["name"] for group in usage["groups"]] == ["Legal"]
    assert [cap["limit"] for cap in team.owner.get("usage/caps/")["caps"]] == ["25"]


def test_the_audit_log_goes_on_from_its_recorded_head(team):
    rows = [json.loads(line) for line in (team.folder / "audit.ndjson").read_text().splitlines()]
    exported = team.owner.request("GET", "audit/export/?format=ndjson").text.splitlines()
    assert as_then(list(map(json.loads, exported[: len(rows)])), rows) == rows
    head = f"{written.TENANT}={rows[-1]['hash']}"
    assert "No problem found" in team.stack.command("verify", "--head", head)


def test_encrypted_files_open_for_those_who_were_given_them(team):
    stored = [path.read_bytes() for path in (team.stack.data / "archives").rglob("*") if path.is_file()]
    assert {content[:21] for content in stored} == {b"xsession-encrypted/1 "}
    for route, content in [
        (f"projects/{team.project}/files/{team.lease}/original/", written.LEASE),
        (f"conversations/{team.live}/attachments/{team.receipt}/", written.RECEIPT),
    ]:
        assert team.member.request("GET", route).content == content
        assert team.bystander.request("GET", route).status_code == 404


def test_a_turn_gets_the_key_the_rule_the_documents_and_the_archive(team, model):
    team.stack.python(f"Profile.objects.filter(kind='chat').update(base_url={model.url!r})")
    # The recorded embedding model is gone, and must not be asked.
    team.member.patch("memory/", embedding_profile=None)
    chat = team.member.conversation(title="New", project=team.project)
    request, sources = ask(team.member, model, chat, "The cellar door, and my puppy?")
    assert request.headers["Authorization"] == f"Bearer {written.TEAM_KEY}"
    assert written.PERSONAL_RULE in request.text
    found = {(source["kind"], source.get("page"), source["text"]) for source in sources}
    assert ("archive", None, written.ARCHIVED_FACT) in found
    assert ("file", 2, "The cellar door opens with 4471.") in found


def test_the_hold_stands_and_what_it_kept_is_found(team):
    refused = team.member.request("DELETE", f"conversations/{team.live}/")
    assert (refused.status_code, refused.json()["code"]) == (409, "legal_hold")
    case = team.owner.post("cases/", name="Again", reason="A second request", query="zeppelin")["id"]
    wait_until(lambda: team.owner.get(f"cases/{case}/")["status"] == "ready")
    hits = {hit["kind"]: hit for hit in team.owner.all(f"cases/{case}/hits/")}
    assert (hits["prompt"]["kept"], written.KEPT_PROMPT in hits["prompt"]["snippet"]) == ("deleted", True)
    assert written.GATEWAY_QUESTION in hits["gateway_call"]["snippet"]


def test_the_recorded_case_export_and_a_new_one_have_the_same_signer(team, tmp_path):
    [case] = team.answers["owner"]["cases/"]["results"]
    (tmp_path / "new.zip").write_bytes(team.owner.request("GET", f"cases/{team.case}/export/").content)
    for export in (team.folder / "case.zip", tmp_path / "new.zip"):
        written.operate(team.stack, "verify-bundle", export, "--signer", case["signer"])
        files = unzipped(export.read_bytes())
        assert {written.LEASE, written.RECEIPT} <= set(files.values())
        for text in (written.ARCHIVED_FACT, written.KEPT_PROMPT, written.GATEWAY_QUESTION):
            assert any(text.encode() in content for content in files.values()), text


def test_the_secrets_of_the_webhook_and_the_service_still_work(team):
    with Receiver() as receiver:
        team.owner.patch(f"webhooks/{team.webhook['id']}/", url=receiver.url)
        team.member.post("sessions/ticket-1/reports/", summary="Again.")
        event = receiver.wait_for("session.reported").data(team.webhook["secret"])
    assert event["session_id"] == "ticket-1"

    client = team.service["client_id"], team.service["client_secret"]
    grant = {"grant_type": "client_credentials"}
    issued = requests.post(f"{team.stack.url}/oauth/api/token", grant, auth=client, timeout=60).json()
    assert Client(team.stack.url, issued["access_token"]).get("me/")["name"] == "Bot"


@pytest.mark.parametrize("folder", TEAMS, ids=lambda folder: folder.parent.name)
def test_the_tenants_export_is_imported_whole(folder, stack, api):
    email = json.loads((folder / "record.json").read_text())["email"]
    stack.command("adduser", email, "--tenant", api.tenant, "--role", "member")
    assert outcome(api, (folder / "export.zip").read_bytes()) == ("completed", 2, 0)

    [project] = api.all("projects/")
    files = f"projects/{project['id']}/files/"
    originals = {api.request("GET", f"{files}{file['id']}/original/").content for file in api.all(files)}
    assert originals == {written.LEASE, written.SALES}

    member = Client(stack.url, stack.command("token", email, "--tenant", api.tenant))
    assert [rule["text"] for rule in member.all("personal-rules/")] == [written.PERSONAL_RULE]
    assert [rating["comment"] for rating in member.all("ratings/")] == ["Exact."]
    assert [report["summary"] for report in member.all("sessions/ticket-1/reports/")] == ["Answered."]
    [live] = [chat["id"] for chat in member.all("conversations/") if chat["title"] == "Cellar"]
    messages = member.messages(live)
    said = [message["content"] for message in messages]
    assert said == ["What opens the cellar door?", "With 4471 [1].", "The code changes in May."]
    receipt = f"conversations/{live}/attachments/{messages[0]['attachments'][0]['id']}/"
    assert member.request("GET", receipt).content == written.RECEIPT
