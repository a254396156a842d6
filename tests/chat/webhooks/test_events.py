"""Events from the running product, each checked with the Standard Webhooks library."""

import os
import sys

import pytest
from standardwebhooks import WebhookVerificationError

from tests.support.other_servers import serving
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.support.waiting import free_port, wait_until
from tests.xsession.test_docs import example


@pytest.fixture
def hook(api, receiver):
    """Makes webhooks that end with the test, so that nothing is sent to a port that another has taken."""
    yield lambda **fields: api.post("webhooks/", **{"url": receiver.url} | fields)
    for made in api.all("webhooks/"):
        api.delete(f"webhooks/{made['id']}/")


def delivered(api, webhook):
    def log():
        rows = api.all(f"webhooks/{webhook['id']}/deliveries/")
        return all(row["status"] == "delivered" for row in rows) and rows

    return wait_until(log, "every delivery")


def test_a_tickets_events_arrive_once_signed_and_with_ids_alone(api, stack, model, receiver, hook):
    webhook = hook()
    secret, first_seq = webhook["secret"], api.get("audit/")["results"][0]["seq"]
    stack.client().post("sessions/", id="another-tenants")
    with CountingServer() as server:
        server.offer("count")
        chat = Tooled(api, model, server, approval="writes", conversation={"session_id": "ticket-1"})
        turn = chat.start(("count", {"note": "Marmalade"}))
        waiting = receiver.wait_for("tool_call.waiting").data(secret)
        api.post(f"tool-calls/{waiting['tool_call_id']}/approve/")
        ended = receiver.wait_for("turn.ended").data(secret)
    report = api.post("sessions/ticket-1/reports/", summary="Marmalade was counted.")
    archive = api.post(f"{chat.path}archive/")
    stored = receiver.wait_for("archive.stored").data(secret)
    api.post(f"archives/{archive['id']}/restore/")
    receiver.wait_for("archive.restored")
    log = delivered(api, webhook)

    me, tenant = api.get("me/")["id"], api.get("tenant/")["id"]
    common = {"tenant_id": tenant, "conversation_id": chat.id, "session_id": "ticket-1", "owner_id": me}
    assert ended == common | {
        "turn_id": turn["id"],
        "started_by": me,
        "status": "completed",
        "error_code": None,
    }
    assert stored == common | {"archive_id": archive["id"], "error_code": None}
    assert receiver.wait_for("session.reported").data(secret)["report_id"] == report["id"]
    audited = sorted(
        (data["seq"], data["hash"]) for data in (p.data(secret) for p in receiver.of("audit.recorded"))
    )
    assert audited == [(row["seq"], row["hash"]) for row in api.all("audit/", after=first_seq - 1)]
    assert len(receiver.posts) == len(audited) + 5
    assert sorted(post.headers["webhook-id"] for post in receiver.posts) == sorted(row["id"] for row in log)
    assert not any(word in post.body for post in receiver.posts for word in (b"Marmalade", b"Tools", b"@"))
    assert not any(private in str(api.all("audit/")) for private in (secret, "a-private-path"))
    assert secret not in str(api.all("webhooks/"))


def test_a_failed_delivery_is_logged_and_sent_again_under_its_id(api, receiver, hook):
    webhook = hook(events=["turn.ended"])
    url = f"webhooks/{webhook['id']}/"
    receiver.answers.append((503, {}))

    api.say(api.conversation(title="Retried"), "Hello")
    wait_until(lambda: api.all(f"{url}deliveries/")[0]["attempts"], "the first attempt")
    renewed = api.post(f"{url}secret/")["secret"]
    api.post(f"{url}resend/")

    [logged] = delivered(api, webhook)
    assert [attempt["status"] for attempt in logged["attempts"]] == [503, 204]
    first, second = receiver.posts
    assert first.headers["webhook-id"] == second.headers["webhook-id"] == logged["id"]
    assert second.data(renewed) == second.data(webhook["secret"]) == logged["payload"]["data"]
    with pytest.raises(WebhookVerificationError):
        first.data(renewed)


@pytest.mark.one_process
def test_the_manuals_receiver_runs_as_written(api, hook):
    port = free_port()
    webhook = hook(url=f"http://127.0.0.1:{port}/", events=["turn.ended"])
    given = os.environ | {"WEBHOOK_SECRET": webhook["secret"], "PORT": str(port)}
    with serving(port, [sys.executable, "-c", example("webhooks.md", "python")], env=given):
        api.post(f"webhooks/{webhook['id']}/ping/")
        assert [row["event"] for row in delivered(api, webhook)] == ["ping"]
