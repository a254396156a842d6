"""The queue of deliveries, with the test in the sender's place."""

import asyncio
import socket
from datetime import timedelta

import pytest
from aiohttp.abc import AbstractResolver
from django.db import transaction
from django.utils import timezone

from chat.models import Delivery
from chat.webhooks import deliveries, request
from profiles.guard import Policy, guarded_session
from profiles.tenants.scoping import all_tenants

URL = "/api/v1/webhooks/"


class Loopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [
            {
                "hostname": host,
                "host": "127.0.0.1",
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass


@pytest.fixture
def webhook(team, receiver, settings):
    settings.XSESSION_ENDPOINT_POLICY = Policy.parse(f"127.0.0.1:{receiver.server_port}")
    return team.admin.create("webhooks/", url=receiver.url, events=["session.reported"])["id"]


@pytest.fixture
def send(settings):
    """Makes all that waits due, and tries it once. Returns the attempts."""

    async def attempt(claimed):
        async with guarded_session(settings.XSESSION_ENDPOINT_POLICY, Loopback()) as session:
            return [await request.attempt(session, delivery) for delivery in claimed]

    def once():
        make_due()
        attempts = asyncio.run(attempt(deliveries.record_and_claim([], {})))
        deliveries.record_and_claim(attempts, {})
        return attempts

    return once


def make_due():
    with all_tenants():
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())


def seconds_to_next():
    with all_tenants():
        return (Delivery.objects.get().due_at - timezone.now()).total_seconds()


def log(team, webhook, **filters):
    return team.owner.api.get(f"{URL}{webhook}/deliveries/", filters).json()["results"]


def told(person):
    return [row["text"] for row in person.api.get("/api/v1/notifications/").json()["results"]]


def report(person):
    key = person.create("sessions/")["id"]
    person.create(f"sessions/{key}/reports/", summary="Done")
    return key


def test_it_backs_off_tells_the_admins_once_gives_up_and_can_be_sent_again(team, receiver, webhook, send):
    report(team.member)
    receiver.answers += [(500, {})] * (len(deliveries.PAUSES) + 1)

    for pause in deliveries.PAUSES:
        before = timezone.now()
        send()
        assert pause - (timezone.now() - before).total_seconds() - 1 <= seconds_to_next() <= pause * 1.1
    send()

    [failed] = log(team, webhook, status="failed")
    assert (len(failed["attempts"]), failed["next_attempt_at"], send()) == (11, None, [])
    assert (told(team.owner), told(team.member)) == (["A webhook keeps failing."], [])
    assert team.owner.create(f"webhooks/{webhook}/resend/") == {"queued": 1}
    send()
    assert [row["status"] for row in log(team, webhook)] == ["delivered"]


def test_what_a_dead_process_claimed_is_sent_when_its_lease_ends(team, receiver, webhook, send):
    report(team.member)
    [lost] = deliveries.record_and_claim([], {})
    assert deliveries.record_and_claim([], {}) == []

    send()
    deliveries.record_and_claim([deliveries.Attempt(lost, timezone.now(), 1, 500, "Late.")], {})

    assert [post.headers["webhook-id"] for post in receiver.posts] == [str(lost.id)]
    assert [row["status"] for row in log(team, webhook)] == ["delivered"]


@pytest.mark.one_process
def test_only_what_commits_and_was_chosen_is_queued_and_the_old_is_pruned(team, webhook):
    team.admin.api.patch(f"{URL}{webhook}/", {"member": team.member.principal.id})
    with transaction.atomic():
        report(team.member)
        transaction.set_rollback(True)
    report(team.teammate), report(team.outsider)
    old, recent = report(team.member), report(team.member)
    assert [row["payload"]["data"]["session_id"] for row in log(team, webhook)] == [recent, old]

    with all_tenants():
        Delivery.objects.filter(data__session_id=old).update(created_at=timezone.now() - timedelta(days=31))
    deliveries.prune()
    assert [row["payload"]["data"]["session_id"] for row in log(team, webhook)] == [recent]


@pytest.mark.one_process
def test_a_receiver_can_ask_for_a_pause_or_for_no_more(team, receiver, webhook, send):
    report(team.member)
    receiver.answers += [(429, {"Retry-After": "900"}), (410, {})]

    send()
    assert 800 < seconds_to_next() <= 900
    send()

    now = team.admin.api.get(f"{URL}{webhook}/").json()
    assert (now["enabled"], now["problem"]) == (False, "The receiver answered 410 Gone.")
    assert (told(team.admin), send()) == (["A webhook was switched off."], [])


@pytest.mark.one_process
def test_the_address_guard_holds_when_it_is_saved_and_when_it_is_called(team, receiver, webhook, send):
    port = receiver.server_port
    for url in (
        f"https://localhost:{port}/",
        f"http://hooks.test:{port}/",
        f"http://me:pw@127.0.0.1:{port}/",
    ):
        refused = team.admin.api.patch(f"{URL}{webhook}/", {"url": url})
        assert (refused.status_code, refused.json()["code"]) == (400, "invalid")
    report(team.member)

    receiver.answers.append((307, {"Location": receiver.url}))
    assert "redirect" in send()[0].error
    team.admin.api.patch(f"{URL}{webhook}/", {"url": f"https://hooks.test:{port}/"})
    assert "leads to a private address" in send()[0].error
    assert len(receiver.posts) == 1


@pytest.mark.parametrize("loss", ["role", "token"])
def test_it_ends_with_its_admins_authority_and_another_can_take_it_over(team, receiver, webhook, send, loss):
    report(team.member)
    if loss == "role":
        team.owner.api.patch(f"/api/v1/members/{team.admin.principal.id}/", {"role": "member"})
    else:
        [token] = team.admin.api.get("/api/v1/tokens/").json()["results"]
        team.admin.api.delete(f"/api/v1/tokens/{token['id']}/")

    assert (send(), told(team.owner)) == ([], ["A webhook was switched off."])
    taken = team.owner.api.patch(f"{URL}{webhook}/", {"enabled": True}).json()
    assert (taken["owner"], taken["problem"]) == (str(team.owner.principal.id), "")
    assert [attempt.status for attempt in send()] == [204]
