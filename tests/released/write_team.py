"""Records a team that uses groups, shares, documents, memory, holds and webhooks, with encrypted files.

The installation is kept as two encrypted backups, one of SQLite and one of PostgreSQL. Its keys, tokens and
secrets are made up for the record, and open nothing else.
"""

import json
import shutil
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.chat.recall.chats import archive, chat, indexed
from tests.support.embedder import ScriptedEmbedder
from tests.support.files import at, pdf
from tests.support.model import Say, ScriptedModel
from tests.support.receivers import Receiver
from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.waiting import wait_until

TENANT, TEAM_KEY = "globex", "sk-made-up-for-the-team"
LEASE = pdf(at(72, 700, "Rent is due on the first."), at(72, 700, "The cellar door opens with 4471."))
SALES = "Region;Betrag\nNord;1.200,50\nSüd;99,50\n".encode()
RECEIPT = "Квитанция 東京 2718\n".encode()
PERSONAL_RULE, ARCHIVED_FACT = "Always answer in French.", "My puppy is called Biscuit."
KEPT_PROMPT, GATEWAY_QUESTION = "Draft the zeppelin clause.", "Who sold the zeppelin?"


def upload(api, route, name, content):
    return api.call("POST", route, files={"file": (name, content)})["id"]


def set_up(owner, member, model, embedder, receiver):
    """The admin's part: a group with its models and project, limits, a service and a webhook."""
    group = owner.post("groups/", name="Legal", members=[member.get("me/")["id"]])["id"]
    prices = {"input_price": "2", "cached_price": "0.5", "output_price": "8"}
    profile = owner.profile(model, api_key=TEAM_KEY, groups=[group], **prices)["id"]
    vectors = owner.profile(embedder, name="Vectors", kind="embedding", shared=True)["id"]
    project = owner.post("projects/", name="Flat", system_prompt="Cite the lease.", profile=profile)["id"]
    lease = upload(owner, f"projects/{project}/files/", "lease.pdf", LEASE)
    upload(owner, f"projects/{project}/files/", "sales.csv", SALES)
    owner.post(f"projects/{project}/shares/", group=group, access="read")
    owner.patch(f"quotas/{group}/", tokens=1_000_000)
    owner.patch("tenant/", personal_tool_servers=False, allowed_hosts=["127.0.0.1"], record_gateway=True)
    owner.post("policies/", name="Tidy", group=group, archive_after_days=90, enabled=False)
    service = owner.post("services/", name="Bot", role="member", scopes=["conversations:read"])
    webhook = owner.post("webhooks/", url=receiver.url, events=["session.reported"])
    ids = {"group": group, "profile": profile, "vectors": vectors, "project": project, "lease": lease}
    return ids | {"service": service, "webhook": webhook}


def work(owner, member, model, made):
    """The member's part: a cited answer in a shared chat, an archive to recall from, and a session."""
    member.patch("memory/", memory="personal", embedding_profile=made["vectors"])
    member.post("personal-rules/", text=PERSONAL_RULE)
    archived = archive(member, chat(member, ARCHIVED_FACT, "A fine name.", title="Pets"))
    indexed(member)

    live = member.conversation(title="Draft", project=made["project"], session_id="ticket-1")
    receipt = upload(member, f"conversations/{live}/attachments/", "receipt.txt", RECEIPT)
    model.queue(Say("With 4471 [1].", usage=(1000, 50, 400)))
    question = {"content": "What opens the cellar door?", "attachments": [receipt]}
    member.ended(member.post(f"conversations/{live}/turns/", **question))
    rating = {"value": "up", "comment": "Exact.", "send_text": True}
    member.call("PUT", f"ratings/{member.messages(live)[-1]['id']}/", rating)
    member.post(f"conversations/{live}/shares/", member=owner.get("me/")["id"], access="write")
    owner.post(f"conversations/{live}/messages/", role="assistant", content="The code changes in May.")
    member.post("sessions/ticket-1/shares/", group=made["group"], access="write")
    member.post("sessions/ticket-1/reports/", summary="Answered.")
    asked = {"model": "Scripted", "messages": [{"role": "user", "content": GATEWAY_QUESTION}]}
    member.call("POST", f"{member.url}/v1/chat/completions", asked)
    return {"live": live, "receipt": receipt, "archive": archived}


def investigate(owner, member, made):
    """A hold, two changes whose earlier values it keeps, and a case."""
    prompt = member.post("prompts/", name="Clause", text=KEPT_PROMPT)["id"]
    owner.post("holds/", reason="Case 7", member=member.get("me/")["id"])
    member.delete(f"prompts/{prompt}/")
    member.patch(f"conversations/{made['live']}/", title="Cellar")
    case = owner.post("cases/", name="Case 7", reason="A request", members=[member.get("me/")["id"]])["id"]
    wait_until(lambda: owner.get(f"cases/{case}/")["status"] == "ready")
    return {"case": case}


def routes(made):
    """What each person asks. No answer may depend on the day on which it is asked."""
    today = datetime.now(UTC).date()
    days = f"?since={today - timedelta(1)}&until={today + timedelta(1)}"
    project, live = f"projects/{made['project']}/", f"conversations/{made['live']}/"
    return {
        "owner": [
            *("tenant/", "members/", "groups/", f"groups/{made['group']}/members/", "profiles/", "services/"),
            *("quotas/", "policies/", "holds/", "cases/", f"cases/{made['case']}/hits/", "webhooks/"),
            *(f"usage/{days}", f"ratings/sent/{days}", f"{project}shares/", f"{live}messages/"),
        ],
        "member": [
            *("memory/", "memory/status/", "personal-rules/", "ratings/"),
            *("archives/", f"archives/{made['archive']}/messages/"),
            *("projects/", f"{project}files/", f"{project}files/{made['lease']}/text/"),
            *("search/projects/?q=cellar", "search/?q=квитанция", live, f"{live}messages/", f"{live}shares/"),
            *("sessions/", "sessions/ticket-1/shares/", "sessions/ticket-1/reports/"),
        ],
    }


def operate(stack, *arguments, **settings):
    done = stack.run(*map(str, arguments), **settings)
    assert done.returncode == 0, done.stdout + done.stderr


def write_team(folder):
    folder.mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedModel() as model,
        ScriptedEmbedder() as embedder,
        Receiver() as receiver,
        closing(Stack(Path(scratch), XSESSION_ENCRYPT_FILES="true")) as stack,
    ):
        owner = stack.start().client(tenant=TENANT)
        member, bystander = (stack.client("member", tenant=TENANT) for _ in range(2))
        stack.command("tenant", "cap", TENANT, "--members", "25")
        made = set_up(owner, member, model, embedder, receiver)
        made |= work(owner, member, model, made)
        made |= investigate(owner, member, made)
        # With nothing left to send, a server that opens the record calls none of these addresses.
        wait_until(lambda: owner.all(f"webhooks/{made['webhook']['id']}/deliveries/", status="delivered"))
        indexed(member)

        people = {"owner": owner, "member": member, "bystander": bystander}
        made["tokens"] = {name: api.token for name, api in people.items()}
        made["email"] = member.email
        made["answers"] = {
            name: {route: people[name].get(route) for route in asked} for name, asked in routes(made).items()
        }
        for name, api, route in [
            ("case.zip", owner, f"cases/{made['case']}/export/"),
            ("export.zip", owner, "export/?of=tenant&reason=Record"),
            ("audit.ndjson", owner, "audit/export/?format=ndjson"),
        ]:
            response = api.request("GET", route)
            response.raise_for_status()
            (folder / name).write_bytes(response.content)
        (folder / "record.json").write_text(json.dumps(made, separators=(",", ":")) + "\n")

        stack.kill()
        shutil.copy(stack.data / "encryption.keys", folder)
        operate(stack, "backup", folder.resolve() / "sqlite.zip.enc")
        with closing(Postgres()) as postgres:
            url = postgres.url(postgres.new_database())
            operate(stack, "move-database", url)
            operate(stack, "backup", folder.resolve() / "postgresql.zip.enc", DATABASE_URL=url)
