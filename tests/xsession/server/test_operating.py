import json
import resource
import uuid

import boto3
import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from chat.jobs.tenant_queue import TenantQueue
from tests.archive.imports.exports import chatgpt, encoded, zipped
from tests.archive.imports.test_imports import outcome
from tests.support import other_servers
from tests.support.files import png, relations
from tests.support.model import ANSWER, Fail, Say
from tests.support.stack import Stack
from tests.support.team import PASSWORD
from tests.support.waiting import free_port, wait_until


def test_a_tenants_burst_waits_behind_itself():
    line, busy, quiet = TenantQueue(room=8), uuid.uuid4(), uuid.uuid4()
    for _ in range(100):
        line.add(busy, uuid.uuid4())
    line.add(quiet, uuid.uuid4())
    assert [line.next()[0] for _ in range(7)] == [busy, quiet, *[busy] * 5]
    assert line.next(timeout=0) is None
    line.add(quiet, uuid.uuid4())
    assert line.next()[0] == quiet
    line.done(busy)
    assert line.next()[0] == busy


def test_metrics_and_logs_tell_of_turns_and_hold_no_text(new_stack, model):
    stack = new_stack(XSESSION_LOG_LEVEL=" Info", XSESSION_METRICS_TOKEN="scraper").start()
    api = stack.client()
    api.profile(model)
    conversation = api.conversation(title="Zanzibar")
    model.queue("Zanzibar it is.", Fail(400))
    started = api.request("POST", f"conversations/{conversation}/turns/", json={"content": "Zanzibar?"})
    api.ended(started.json())
    api.say(conversation, "Again")
    api.get("search/", q="Zanzibar")

    def scraped():
        text = requests.get(
            f"{stack.url}/metrics", headers={"Authorization": "Bearer scraper"}, timeout=60
        ).text
        return {
            (s.name, *s.labels.values()): s.value
            for family in text_string_to_metric_families(text)
            for s in family.samples
        }

    wanted = {
        ("xsession_turns_total", "completed"): 1,
        ("xsession_turns_total", "failed"): 1,
        ("xsession_first_token_seconds_count",): 1,
        ("xsession_queue_depth", "turn"): 0,
        ("xsession_compactions_total", "rejected"): 0,
        ("xsession_worker_up",): 1,
    }
    wait_until(lambda: wanted.items() <= scraped().items(), "the counts")
    assert requests.get(f"{stack.url}/metrics", timeout=60).status_code == 403
    lines = [json.loads(line) for line in stack.log().splitlines() if line.startswith("{")]
    queued, ended = (line for line in lines if line.get("turn_id") == started.json()["id"])
    assert (queued["request_id"], ended["status"]) == (started.headers["X-Request-Id"], "completed")
    assert "Zanzibar" not in stack.log()


def test_doctor_names_each_fix(new_stack, model, tmp_path):
    stack = new_stack().start()
    stack.client().profile(model, api_key="sk-made-up")
    well = stack.run("doctor")
    assert (well.returncode, "lets every member reach" in well.stdout) == (0, True), well.stdout

    (tmp_path / "file").touch()
    broken = {"XSESSION_ARCHIVE_DIR": str(tmp_path / "file"), "XSESSION_ENCRYPTION_KEYS": "A" * 43 + "="}
    ill = stack.run(
        "doctor", **broken, **({"REDIS_URL": f"redis://127.0.0.1:{free_port()}"} if stack.scaled_out else {})
    )
    problems = {line.split()[1] for line in ill.stdout.splitlines() if line.startswith("problem")}
    assert (ill.returncode, problems - {"broker"}, "broker" in problems) == (
        1,
        {"storage", "keys"},
        stack.scaled_out,
    )
    assert (
        "Start PostgreSQL"
        in stack.run("doctor", DATABASE_URL=f"postgres://x@127.0.0.1:{free_port()}/x").stdout
    )


@pytest.mark.one_process
def test_production_settings_pass_the_deployment_checks(new_stack):
    checked = new_stack(XSESSION_PUBLIC_URL="https://chat.example.com").run(
        "check", "--deploy", "--fail-level", "WARNING"
    )
    assert checked.returncode == 0, checked.stderr


@pytest.mark.scaled_out
@pytest.mark.slow
def test_archives_and_imports_go_through_s3(new_stack, model, tmp_path):
    credentials = {"aws_access_key_id": "made-up", "aws_secret_access_key": "made-up-secret"}
    variables = {name.upper(): value for name, value in credentials.items()}
    with other_servers.seaweedfs(tmp_path, variables) as endpoint:
        s3 = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1", **credentials)
        s3.create_bucket(Bucket="chats")
        stack = new_stack(
            XSESSION_ARCHIVE_URL="s3://chats/kept/",
            AWS_ENDPOINT_URL=endpoint,
            AWS_DEFAULT_REGION="us-east-1",
            **variables,
        ).start()
        api = stack.client()
        api.profile(model)
        assert outcome(api, encoded([chatgpt()])) == ("completed", 1, 0)
        conversation = api.all("conversations/")[0]["id"]
        before = api.messages(conversation)
        archive = api.post(f"conversations/{conversation}/archive/")["id"]
        wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")

        def objects():
            return [
                each["Key"] for each in s3.list_objects_v2(Bucket="chats").get("Contents", []) if each["Size"]
            ]

        [key] = objects()
        assert (key.startswith("kept/"), archive in key) == (True, True)
        assert api.all(f"archives/{archive}/messages/")[::-1] == before
        assert "Sound archives: 1." in stack.command("verify")
        api.post(f"archives/{archive}/restore/")
        wait_until(lambda: api.all("conversations/") and not objects())
        assert api.messages(conversation) == before

        text = "Ünïcode line\n" * 40_000
        file = api.call("POST", f"conversations/{conversation}/attachments/", files={"file": ("a", text)})
        api.ended(api.post(f"conversations/{conversation}/turns/", content="", attachments=[file["id"]]))
        assert "Ünïcode line" in model.of("turn")[-1].text
        assert (
            api.request("GET", f"conversations/{conversation}/attachments/{file['id']}/").content
            == text.encode()
        )
        assert "Sound files: 1." in stack.command("verify")
        s3.delete_object(Bucket="chats", Key=objects()[0])
        assert "missing from the server" in str(api.get(f"conversations/{conversation}/request/"))
        api.call("POST", f"conversations/{conversation}/attachments/", files={"file": ("again", text)})
        assert len(objects()) == 1
        api.delete(f"conversations/{conversation}/")
        wait_until(lambda: not objects())

        api.call("POST", f"conversations/{api.conversation()}/attachments/", files={"file": ("b", "Text")})
        assert objects()
        stack.command("tenant", "delete", api.tenant, "--yes")
        assert not objects()


@pytest.mark.scaled_out
@pytest.mark.slow
def test_a_team_moves_from_sqlite_to_postgresql(postgres, model, tmp_path):
    stack, url = Stack(tmp_path, XSESSION_ENCRYPT_FILES="true"), postgres.url(postgres.new_database())
    try:
        api = stack.start().client(password=PASSWORD)
        api.profile(model, api_key="sk-made-up", input_price="0.25")
        browser, live, old = (
            api.signed_in(PASSWORD),
            api.conversation(title="Live"),
            api.conversation(title="Old"),
        )
        file = api.call("POST", f"conversations/{live}/attachments/", files={"file": ("a.png", png())})["id"]
        api.ended(
            api.post(f"conversations/{live}/turns/", content="Never use Docker in 東京.", attachments=[file])
        )
        api.say(old, "Long ago")
        archive = api.post(f"conversations/{old}/archive/")["id"]
        wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
        routes = [f"conversations/{live}/{part}" for part in ("", "messages/", "request/")] + [
            "search/?q=東京",
            "usage/",
            "audit/",
        ]
        before = [api.get(route) for route in routes]
        assert "holds the data folder" in stack.run("move-database", url).stderr
        stack.kill()

        moved = stack.run("move-database", url)
        assert "Moved and verified" in moved.stdout, moved.stderr
        assert "holds data" in stack.run("move-database", url).stderr
        for command in (["serve", "--port", "0"], ["backup"]):
            assert "is out of use" in stack.run(*command).stderr
        stack.env["DATABASE_URL"] = url
        stack.start()

        assert [api.get(route) for route in routes] == before
        assert browser.get(f"{stack.url}/api/v1/me/", timeout=60).ok
        assert api.say(live, "Still there?")["status"] == "completed"
        assert model.of("turn")[-1].headers["Authorization"] == "Bearer sk-made-up"
        api.post(f"archives/{archive}/restore/")
        wait_until(lambda: len(api.all("conversations/")) == 2)
        assert api.request("GET", f"conversations/{live}/attachments/{file}/").content == png()
        assert "No problem found" in stack.run("verify").stdout
    finally:
        stack.close()


@pytest.mark.scaled_out
@pytest.mark.slow
def test_a_new_data_folder_moves_too_but_not_into_a_database_that_lacks_utf8(postgres, tmp_path):
    stack = Stack(tmp_path)
    ascii = postgres.url(postgres.new_database("template0", "ENCODING SQL_ASCII LOCALE 'C'"))
    moved = stack.run("move-database", postgres.url(postgres.new_database()))
    assert "Moved and verified" in moved.stdout, moved.stderr

    (stack.data / "xsession.sqlite3.moved").unlink()
    for refused in (
        stack.run("move-database", ascii),
        stack.run("serve", "--port", "0", DATABASE_URL=ascii),
        stack.run("doctor", DATABASE_URL=ascii),
    ):
        assert (refused.returncode, "database in UTF8" in refused.stdout + refused.stderr) == (1, True)


def test_metrics_are_closed_to_loopback_without_the_token(client, settings, db):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 403
    settings.XSESSION_METRICS_TOKEN = "scraper"
    assert client.get("/metrics", headers={"Authorization": "Bearer scraper"}).status_code == 200


@pytest.mark.one_process
def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_time(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model)
    conversation, server = api.conversation(title="Limits"), psutil.Process(stack.worker.pid)
    assert api.say(conversation, "Hello")["status"] == "completed"
    server.rlimit(resource.RLIMIT_DATA, (server.memory_info().data + 400 * 2**20,) * 2)
    server.rlimit(resource.RLIMIT_CPU, (int(sum(server.cpu_times()[:2])) + 60,) * 2)
    path, over = f"conversations/{conversation}/", "x" * (4 * 2**20 + 1)

    def refusal(route, **options):
        response = api.request("POST", route, **options)
        assert response.status_code == 413, response.text
        return response.json()["message"]

    assert "XSESSION_MAX_MESSAGE_BYTES" in refusal(path + "turns/", json={"content": over})
    result = {"role": "tool", "tool_call_id": "c", "content": over}
    assert "XSESSION_MAX_TOOL_RESULT_BYTES" in refusal(path + "messages/", json=result)
    assert "XSESSION_MAX_ATTACHMENT_BYTES" in refusal(path + "attachments/", files={"file": over * 7})
    document = zipped({"_rels/.rels": relations(officeDocument="a"), "a": over * 51})
    assert "XSESSION_MAX_ATTACHMENT_BYTES" in refusal(path + "attachments/", files={"file": document})
    bomb = bytearray(zipped({"conversations.json": b"[]"}))
    bomb[bomb.rindex(b"PK\x01\x02") + 27] = 0xC0  # the size that it declares
    assert "XSESSION_MAX_IMPORT_BYTES" in refusal("imports/", files={"file": bytes(bomb)})
    model.queue(Say(("x" * 65_000 + " ") * 70))
    assert api.say(conversation, "Go on and on")["error"]["code"] == "answer_too_large"
    assert (api.say(conversation, "Hello")["status"], api.messages(conversation)[-1]["content"]) == (
        "completed",
        ANSWER,
    )
