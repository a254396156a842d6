import zipfile

import boto3
import psycopg
import pytest

from profiles.backup_lock import ADVISORY_LOCK
from tests.support import other_servers
from tests.support.client import Client
from tests.support.files import png
from tests.support.stack import Stack
from tests.support.waiting import wait_until
from xsession import leftovers
from xsession.backup.bundle import staging_in


def reach(api, archive, status):
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == status, f"the archive to be {status}")


@pytest.mark.scaled_out
@pytest.mark.slow
def test_postgresql_and_s3_are_backed_up_from_another_machine_while_serving(
    new_stack, postgres, model, tmp_path
):
    credentials = {"aws_access_key_id": "made-up", "aws_secret_access_key": "made-up-secret"}
    variables = {name.upper(): value for name, value in credentials.items()}
    with other_servers.seaweedfs(tmp_path, variables) as endpoint:
        boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1", **credentials).create_bucket(
            Bucket="chats"
        )
        variables |= {"AWS_ENDPOINT_URL": endpoint, "AWS_DEFAULT_REGION": "us-east-1"}
        stack = new_stack(XSESSION_ARCHIVE_URL="s3://chats/first", **variables).start()
        api = stack.client()
        api.profile(model, api_key="sk-kept")
        live, away, waiting = (api.conversation(title=title) for title in ("Живой", "Away", "Waiting"))
        file = api.call("POST", f"conversations/{live}/attachments/", files={"file": ("a.png", png())})["id"]
        api.ended(api.post(f"conversations/{live}/turns/", content="Tab\t\\N\n\\.\n東京", attachments=[file]))
        for id in (away, waiting):
            api.say(id, "Hello")
        before, archive = api.messages(away), api.post(f"conversations/{away}/archive/")["id"]
        reach(api, archive, "stored")

        with psycopg.connect(stack.env["DATABASE_URL"], autocommit=True) as other_backup:
            other_backup.execute("SELECT pg_advisory_lock_shared(%s)", [ADVISORY_LOCK])
            held = api.post(f"conversations/{waiting}/archive/")["id"]
            assert api.say(live, "Chat goes on")["status"] == "completed"
            routes = [f"conversations/{live}/messages/", "search/?q=東京"]
            shown = [api.get(route) for route in routes]
            made = stack.run("backup", "whole.zip", XSESSION_DATA_DIR=str(tmp_path / "elsewhere"))
            assert "Archives: 1." in made.stdout, made.stderr
            assert api.get(f"archives/{held}/")["progress"] == 0
        reach(api, held, "stored")
        assert "holds data" in stack.run("restore-backup", "whole.zip").stderr
        stack.kill()

        stack.env |= {
            "DATABASE_URL": postgres.url(postgres.new_database()),
            "XSESSION_ARCHIVE_URL": "s3://chats/second",
        }
        restored = stack.run("restore-backup", "whole.zip")
        assert restored.returncode == 0, restored.stderr
        stack.start()

        assert [api.get(route) for route in routes] == shown
        assert api.request("GET", f"conversations/{live}/attachments/{file}/").content == png()
        assert api.say(live, "Still here?")["status"] == "completed"
        assert model.of("turn")[-1].headers["Authorization"] == "Bearer sk-kept"
        reach(api, held, "stored")
        api.post(f"archives/{archive}/restore/")
        reach(api, archive, "restored")
        assert api.messages(away) == before
        assert "No problem found" in stack.command("verify")


@pytest.mark.scaled_out
@pytest.mark.slow
def test_a_database_of_an_earlier_release_in_sql_ascii_comes_back_in_utf8(postgres, tmp_path):
    old = postgres.url(postgres.new_database("template0", "ENCODING SQL_ASCII LOCALE 'C'"))
    stack = Stack(tmp_path, DATABASE_URL=old)
    for target in (["archive", "0001"], ["contenttypes"]):
        assert stack.run("migrate", *target).returncode == 0
    with psycopg.connect(old, client_encoding="utf8") as database:
        database.execute("INSERT INTO django_content_type (app_label, model) VALUES ('kept', 'Привет')")
        database.execute("CREATE TABLE someone_elses (a int)")
    (stack.data / "encryption.keys").write_text("A" * 43 + "=\n")
    assert "It holds the key file" in stack.run("backup", "old.zip").stdout
    assert "tables/someone_elses" not in zipfile.ZipFile(tmp_path / "old.zip").namelist()

    stack.env |= {"XSESSION_DATA_DIR": str(tmp_path / "new"), "DATABASE_URL": ""}
    assert "backup is of PostgreSQL" in stack.run("restore-backup", "old.zip").stderr
    new = stack.env["DATABASE_URL"] = postgres.url(postgres.new_database())
    assert stack.run("restore-backup", "old.zip").stderr == ""
    assert "No problem found" in stack.run("verify").stdout
    assert (tmp_path / "new/encryption.keys").read_text() == "A" * 43 + "=\n"
    with psycopg.connect(new) as database:
        kept = database.execute("SELECT model FROM django_content_type WHERE app_label = 'kept'")
        assert kept.fetchall() == [("Привет",)]


@pytest.mark.one_process
def test_attached_files_are_in_the_backup_of_one_process(new_stack, tmp_path):
    stack = new_stack().start()
    api = stack.client()
    path = f"conversations/{api.conversation()}/attachments/"
    file = api.call("POST", path, files={"file": ("a.png", png())})["id"]
    stack.command("backup", str(tmp_path / "whole.zip"))
    stack.kill()
    stack.env["XSESSION_DATA_DIR"] = str(tmp_path / "new")
    assert stack.run("restore-backup", str(tmp_path / "whole.zip")).returncode == 0
    assert Client(stack.start().url, api.token).request("GET", f"{path}{file}/").content == png()


def test_what_a_killed_backup_left_is_removed_by_the_next(tmp_path):
    (tmp_path / ".backup-killed").mkdir()
    (tmp_path / ".backup-killed/backup.zip").write_text("keys")
    with staging_in(tmp_path) as running:
        (running / "backup.zip").write_text("keys")
        leftovers.remove_abandoned(tmp_path.iterdir())
        assert list(tmp_path.iterdir()) == [running]
