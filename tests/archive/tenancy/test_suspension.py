"""A suspended tenant is shut out everywhere, loses nothing, and goes on after its resumption."""

import json
from datetime import timedelta

import pytest
import requests
from django.utils import timezone
from websockets.exceptions import ConnectionClosed, InvalidStatus

from archive.policies import tasks
from archive.retention.models import Policy
from archive.tenancy import services
from chat.jobs import leases, sweeper
from chat.models import Job, Mail
from chat.notifications import by_mail
from chat.search import embedding_job
from profiles.audit.log import OPERATOR
from profiles.tenants import email_changes, forgotten_passwords, password_links
from profiles.tenants.models import Tenant
from tests.archive.offboarding import test_offboarding as offboarding
from tests.archive.retention import desk
from tests.support import moves
from tests.support.client import Socket
from tests.support.model import Say
from tests.support.receivers import Receiver
from tests.support.team import Person
from tests.xsession.identity import test_oauth as oauth
from tests.xsession.identity.people import Browser, audited
from tests.xsession.identity.test_sso import acme, refused, server  # noqa: F401

CODE = "tenant_suspended"


def suspend(person):
    return services.suspend(tenant_id=person.tenant_id, who=OPERATOR, reason="Unpaid")


def resume(person):
    return services.resume(tenant_id=person.tenant_id, who=OPERATOR)


def test_a_token_is_told_why_everywhere_and_works_again(team):
    assert (suspend(team.owner), suspend(team.owner)) == (True, False)
    api = team.member.api
    for answer in (api.get("/api/v1/me/"), api.post("/api/v1/conversations/", {}), api.post("/mcp", {})):
        assert (answer.status_code, answer.json()["code"]) == (403, CODE)
    assert api.get("/v1/models").json()["error"]["code"] == CODE
    assert team.outsider.api.get("/api/v1/me/").status_code == 200
    assert (resume(team.owner), resume(team.owner)) == (True, False)
    assert api.get("/api/v1/me/").status_code == 200
    assert audited(team.owner)[-2:] == ["tenant.suspended", "tenant.resumed"]


def test_a_browser_is_told_why_and_keeps_its_other_tenant(team):
    both = Person(team.member.email, "other", "member")
    only, two = Browser().sign_in(team.admin), Browser().sign_in(both)
    two.submit("/tenant/switch/", tenant=str(team.member.tenant_id))
    assert two.me()["tenant"]["slug"] == "acme"
    suspend(team.owner)

    for browser in (only, Browser().sign_in(team.owner)):
        assert browser.get("/api/v1/me/").json()["code"] == CODE
        for page in ("/", "/admin/"):
            shown = browser.get(page, follow=True)
            assert (shown.status_code, "This team is suspended" in shown.text) == (403, True)
    assert [each["slug"] for each in two.me()["tenants"]] == ["other"]
    old_tab = two.get("/api/v1/me/", headers={"X-XSession-Tenant": str(team.member.tenant_id)})
    assert old_tab.json()["code"] == CODE
    assert "Go to your other team" in two.submit("/tenant/switch/", tenant=str(team.member.tenant_id)).text
    assert audited(team.owner)[-1] == "tenant.suspended"
    resume(team.owner)
    assert only.me()["tenant"]["slug"] == "acme"


def test_links_wait(team):
    links = [
        team.admin.create("invitations/", email="new@example.com", role="member")["link"],
        password_links.link_for_added_member(
            services.accounts.add_user(email=team.outsider.email, tenant="acme", role="member")
        ),
    ]
    with team.admin.scope():
        member_id = team.member.principal.id
        links.append(password_links.member_password_link(actor=team.admin.actor, member_id=member_id))
    suspend(team.owner)
    for link in links:
        page = Browser().get(link)
        assert (page.status_code, "suspended" in page.text) == (403, True)
    forgotten_passwords.mail_links(email=team.member.email, address="")
    assert audited(team.owner)[-1] == "tenant.suspended"
    resume(team.owner)
    assert [Browser().get(link).status_code for link in links] == [200] * 3


@pytest.mark.one_process
def test_single_sign_on_admits_nobody(team, acme):  # noqa: F811
    browser = Browser()
    acme.provider.person("sub-1", email="new@example.com", groups=["staff"])
    callback = acme.provider.approve(browser.get("/sso/acme/").url, "sub-1")
    suspend(team.owner)
    assert refused((browser, browser.get(callback)), "suspended")
    assert refused((browser, browser.get("/sso/acme/")), "suspended")
    assert audited(team.owner)[-1] == "tenant.suspended"


def test_jobs_and_policies_wait_and_a_queued_turn_ends(team, files, monkeypatch):
    team.member.profile()
    first, second, idle = (team.member.create("conversations/")["id"] for _ in range(3))
    turn = team.member.create(f"conversations/{first}/turns/", content="Still here?")["id"]
    archive = team.member.create(f"conversations/{second}/archive/")["id"]
    dispatched = []
    monkeypatch.setattr("chat.jobs.queue.dispatch", dispatched.append)
    with team.member.scope():
        Policy.objects.create(tenant_id=team.member.tenant_id, name="Idle", archive_after_days=1)
        later = timezone.now() + timedelta(days=2)
        suspend(team.owner)
        Job.objects.update(due_at=later - timedelta(days=3))
        monkeypatch.setattr("archive.policies.policies.timezone.now", lambda: later)
        sweeper.sweep()
        tasks.run_due()
        assert (leases.claim(Job.objects.get().pk), dispatched) == (None, [])
        resume(team.owner)
        sweeper.sweep()
        assert len(dispatched) == 1
        tasks.run_due()
        assert Job.objects.filter(conversation=idle).exists()
    assert team.member.api.get(f"/api/v1/turns/{turn}/").json()["status"] == "stopped"
    moves.run_jobs()
    assert team.member.api.get(f"/api/v1/archives/{archive}/").json()["status"] == "stored"


def test_a_member_who_must_use_single_sign_on_is_told_why_too(team):
    with team.owner.scope():
        Tenant.objects.update(require_sso=True)
    suspend(team.owner)
    browser = Browser().sign_in(team.member)
    assert "This team is suspended" in browser.get("/").text
    resume(team.owner)
    assert (browser.me(), "Use single sign-on" in browser.get("/").text) == (None, True)


def test_hand_overs_that_are_under_way_are_not_called_off(team, files):
    """A worker takes some more steps before it learns of the suspension."""
    offered, left = (each.create("conversations/")["id"] for each in (team.admin, team.member))
    team.admin.create(f"conversations/{offered}/offer/", member=team.teammate.principal.id)
    team.teammate.create(f"conversations/{offered}/accept/")
    assert offboarding.ask(team.admin, team.member, team.teammate).status_code == 202
    with team.admin.scope():
        offer, leaving = (offboarding.claim(each) for each in Job.objects.order_by("created_at"))
        next(leaving)
        giving = offboarding.claim(Job.objects.get(conversation=left))
        suspend(team.owner)
        for steps in (offer, giving, leaving):
            list(steps)
    resume(team.owner)
    ended = team.admin.api.get(offboarding.route(team.member)).json()["offboarding"]
    assert (ended["status"], ended["handed"]) == ("done", {"conversations": 1})
    assert {each["id"] for each in offboarding.listed(team.teammate, "conversations/")} == {offered, left}


def test_mail_waits(team, settings):
    settings.XSESSION_MAIL_ENABLED, settings.XSESSION_MAIL_DELAY_SECONDS = True, 0
    chat = team.member.create("conversations/")["id"]
    team.member.create(f"conversations/{chat}/shares/", member=team.teammate.principal.id)
    team.admin.create("invitations/", email="new@example.com")
    suspend(team.owner)
    with team.member.scope():
        invitation = Job.objects.get(kind="mail").pk
        by_mail.mail_what_is_due()
        assert (leases.claim(invitation), Mail.objects.count()) == (None, 1)
        resume(team.owner)
        by_mail.mail_what_is_due()
        assert leases.claim(invitation)
        assert {mail.address for mail in Mail.objects.all()} == {"new@example.com", team.teammate.email}


def test_a_change_of_address_is_mailed_by_a_tenant_that_is_not_suspended(team, settings):
    settings.XSESSION_MAIL_ENABLED = True
    places = [team.member, Person(team.member.email, "other", "member")]
    first, second = sorted(places, key=lambda each: each.tenant_id)
    suspend(first)
    email_changes.change_for_operator(user=first.user, email="new@example.com", who=OPERATOR)
    with second.scope():
        assert Mail.objects.get().address == team.member.email


def test_embeddings_wait(team):
    vectors = team.member.profile(kind="embedding")
    assert team.member.api.patch("/api/v1/memory/", {"embedding_profile": vectors["id"]}).status_code == 200
    desk.chat(team.member)
    suspend(team.owner)
    assert embedding_job._claim() == []
    resume(team.owner)
    assert [chosen.pk for chosen, _ in embedding_job._claim()] == [team.member.principal.id]


def close_code(socket):
    with socket, pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        while True:
            # Sooner than the socket's own check, which comes every 30 s.
            socket.receive(timeout=20)
    return closed.value.rcvd.code


def gateway_stream(api, model, **headers):
    model.queue(Say("Begun here", pause_after=1))
    body = {"model": "Scripted", "stream": True, "messages": [{"role": "user", "content": "Go"}]}
    answer = api.request("POST", f"{api.url}/v1/chat/completions", json=body, stream=True, headers=headers)
    lines = answer.iter_lines(chunk_size=1, decode_unicode=True)
    next(line for line in lines if "Begun" in line)
    return lines


def test_the_command_ends_what_a_running_server_does(stack, api, model):
    neighbour = stack.client()
    neighbour.profile(model)
    app = oauth.App(stack)
    app.redeem(oauth.Person(stack, api).answer(app.link()))
    refresh = {"grant_type": "refresh_token", "client_id": app.oauth.client_id}
    refresh["refresh_token"] = app.oauth.token["refresh_token"]
    api.post("sessions/", id="s")
    chat, theirs = api.conversation(), neighbour.conversation()
    with Receiver() as receiver, neighbour.socket(theirs) as their_socket:
        api.post("webhooks/", url=receiver.url, events=["turn.ended"])
        inbox = f"{api.url.replace('http', 'ws', 1)}/ws/v1/notifications/"
        bearer = {"Authorization": f"Bearer {api.token}"}
        sockets = [api.socket(chat), api.session_socket("s"), Socket(inbox, additional_headers=bearer)]
        model.queue(Say("Half an answer and the rest", pause_after=3))
        turn = api.start(chat, "Hello")
        sockets[0].until_text("Half an answer")
        streams = [gateway_stream(api, model), gateway_stream(api, model, **{"X-Session-Id": "g"})]

        stack.command("tenant", "suspend", api.tenant)

        assert list(map(close_code, sockets)) == [4403] * 3
        for lines in streams:
            errors = [json.loads(line[6:]) for line in lines if '"error"' in line]
            assert errors[0]["error"]["code"] == CODE
        for request in model.of("turn"):
            request.wait_disconnected()
        with pytest.raises(InvalidStatus):
            api.socket(chat)
        assert requests.post(app.server["token_endpoint"], refresh).json()["error"] == CODE
        # The neighbour's event is the later one, so the sender has passed over the suspended tenant's.
        neighbour.post("webhooks/", url=receiver.url, events=["turn.ended"])
        neighbour.start(theirs, "And we?")
        assert their_socket.until("turn.ended")["data"]["status"] == "completed"
        assert theirs.encode() in receiver.wait_for("turn.ended").body
        assert len(receiver.posts) == 1

        stack.command("tenant", "resume", api.tenant)

        receiver.wait_for("turn.ended", 3)
    assert api.ended(turn)["status"] == "stopped"
    assert [each["content"].strip() for each in api.messages(chat)] == ["Hello", "Half an answer"]
    assert requests.post(app.server["token_endpoint"], refresh).status_code == 200
    assert api.say(chat, "Go on")["status"] == "completed"
