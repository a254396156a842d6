"""Mail, from the running product to a real SMTP server."""

import re
import ssl
import subprocess
import time

import pytest
import requests
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured

from chat.models import Mail
from chat.notifications.mail import smtp_connection
from profiles.guard import Policy
from profiles.tenants import password_links
from profiles.tenants.errors import Refusal
from tests.support.needs import need
from tests.support.receivers import Mailbox, link_in
from tests.support.team import PASSWORD
from tests.support.waiting import wait_until
from xsession.environment import smtp_settings

NEW_PASSWORD = "another long enough password"


@pytest.fixture(scope="module")
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture(scope="module")
def shared_stack(build_stack, mailbox):
    stack = build_stack(
        XSESSION_SMTP_URL=mailbox.url, XSESSION_MAIL_FROM="chat@example.com", XSESSION_MAIL_DELAY_SECONDS="0"
    )
    stack.env["XSESSION_PUBLIC_URL"] = stack.url
    try:
        yield stack.start()
    finally:
        stack.close()


def submit(url, **fields):
    """Fills in a page's form, in a new browser."""
    with requests.Session() as browser:
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(url, timeout=60).text)[1]
        return browser.post(url, data=fields | {"csrfmiddlewaretoken": token}, timeout=60)


def signs_in(person, password):
    return person.signed_in(password).get(f"{person.url}/api/v1/me/", timeout=60).ok


def test_a_notification_is_mailed_as_its_recipient_chooses_and_without_any_text(stack, mailbox):
    owner = stack.client()
    willing, unwilling = (stack.client("member", tenant=owner.tenant) for _ in range(2))
    assert not unwilling.patch("notifications/mail/", kinds={"share.created": False})["kinds"][
        "share.created"
    ]
    chat = owner.conversation(title="Marmalade")
    owner.post(f"conversations/{chat}/messages/", role="user", content="Marmalade is the secret.")

    for reader in (unwilling, willing):
        owner.post(f"conversations/{chat}/shares/", member=reader.get("me/")["id"])

    mail = mailbox.wait_for(willing.email)
    assert mail["Subject"] == f"[{owner.tenant}] {owner.email} shared a conversation with you, to read."
    assert mail["From"] == "xsession <chat@example.com>"
    assert link_in(mail) == f"{stack.url}/inbox/?tenant={owner.get('tenant/')['id']}"
    assert "Marmalade" not in mail.as_string()
    unsent = "result = Mail.objects.count() + Notification.objects.exclude(mail_at=None).count()"
    wait_until(lambda: not stack.python(unsent), "all mail to be sent")
    assert (len(mailbox.to(willing.email)), mailbox.to(unwilling.email)) == (1, [])
    assert unwilling.get("notifications/count/") == {"unread": 1}


def test_an_invitation_outlasts_a_server_that_is_busy_and_a_refused_one_is_told(stack, mailbox):
    owner = stack.client()
    mailbox.refusals |= {"new@example.com": ["451 Try later"], "gone@example.com": ["550 No such user"]}

    invited = owner.post("invitations/", email="new@example.com")
    owner.post("invitations/", email="gone@example.com")

    assert invited["mailed"]
    assert link_in(mailbox.wait_for("new@example.com")) == invited["link"]
    [told] = wait_until(lambda: owner.all("notifications/"), "the failure")
    assert told["text"] == "A mail could not be sent."
    assert mailbox.to("gone@example.com") == mailbox.to(owner.email) == []
    assert invited["link"] not in stack.log()


@pytest.mark.one_process
def test_an_admins_set_password_link_goes_only_to_its_owner(stack, mailbox):
    owner = stack.client()
    member = stack.client("member", tenant=owner.tenant)

    made = owner.post(f"members/{member.get('me/')['id']}/password-link/")

    assert made == {"mailed": True}
    submit(link_in(mailbox.wait_for(member.email)), password=NEW_PASSWORD, again=NEW_PASSWORD)
    assert signs_in(member, NEW_PASSWORD)


@pytest.mark.one_process
def test_a_forgotten_password_is_replaced_once_and_the_page_tells_no_address_from_another(stack, mailbox):
    person, page = stack.client(password=PASSWORD), f"{stack.url}/accounts/password/reset/"
    assert 'href="/accounts/password/reset/"' in requests.get(f"{stack.url}/accounts/login/", timeout=60).text

    strangers = [submit(page, email="stranger@example.com") for _ in range(4)]
    known = submit(page, email=f" {person.email.upper()} ")

    assert [each.status_code for each in strangers] == [200, 200, 200, 429]
    assert known.text.replace(person.email, "stranger@example.com") == strangers[0].text
    link = link_in(mailbox.wait_for(person.email))
    submit(link, password=NEW_PASSWORD, again=NEW_PASSWORD)
    assert signs_in(person, NEW_PASSWORD)
    assert requests.get(link, timeout=60).status_code == 404
    assert mailbox.to("stranger@example.com") == []


@pytest.mark.one_process
def test_a_forgotten_passwords_link_lasts_an_hour(team, monkeypatch):
    token, later = password_links.forgotten_password_link(team.member.user).split("/")[-2], time.time() + 3601
    assert password_links.find_link(token).user == team.member.user
    monkeypatch.setattr("django.core.signing.time.time", lambda: later)
    with pytest.raises(Refusal, match="expired"):
        password_links.find_link(token)


@pytest.mark.one_process
def test_with_no_mail_an_admin_passes_links_on(team):
    made = team.admin.create(f"members/{team.member.principal.id}/password-link/")
    invited = team.admin.create("invitations/", email="new@example.com")

    assert "/password/" in made["link"]
    assert not (invited["mailed"])
    assert not team.member.api.get("/api/v1/notifications/mail/").json()["available"]
    with team.admin.scope():
        assert not Mail.objects.exists()


def test_the_password_is_sent_only_over_tls_to_a_server_that_is_trusted(settings, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=test",
    ]
    options += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([need("openssl"), *options], check=True, capture_output=True)
    context, logins = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    context.load_cert_chain(certificate, key)

    def let_in(server, session, envelope, mechanism, given):
        logins.append(tuple(given))
        return AuthResult(success=True)

    with Mailbox(tls_context=context, authenticator=let_in) as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        for name, value in smtp_settings(f"smtp://me%40x:p%2Fw@127.0.0.1:{server.port}?tls=true").items():
            setattr(settings, name, value)
        with pytest.raises(ssl.SSLCertVerificationError):
            smtp_connection().open()
        settings.XSESSION_ENDPOINT_POLICY = Policy.parse("", ca_file=str(certificate))
        with smtp_connection():
            assert logins == [(b"me@x", b"p/w")]


@pytest.mark.parametrize(
    ("url", "meant"),
    [
        ("smtp://mail.test", (587, True, False)),
        ("smtps://mail.test", (465, False, True)),
        ("smtp://mail.test:25?tls=false", (25, False, False)),
        ("smtp://localhost:25", (25, False, False)),
    ],
)
def test_an_smtp_address_insists_on_tls_beyond_this_machine(url, meant):
    read = smtp_settings(url)
    assert (read["EMAIL_PORT"], read["EMAIL_USE_TLS"], read["EMAIL_USE_SSL"]) == meant


@pytest.mark.parametrize("url", ["mail.test:587", "smtp://me:hunter2/x@mail.test", "smtp://mail.test?ssl=1"])
def test_a_wrong_smtp_address_is_refused_without_being_quoted(url):
    with pytest.raises(ImproperlyConfigured, match="XSESSION_SMTP_URL must be like") as refused:
        smtp_settings(url)
    assert "hunter2" not in str(refused.value)
