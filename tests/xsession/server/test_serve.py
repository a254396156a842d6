import http.client
import json
import stat

import psutil
import pytest
import requests

from tests.support.stack import Stack, new_key
from tests.support.team import PASSWORD
from tests.xsession.access.test_socket import opens


@pytest.mark.one_process
@pytest.mark.slow
def test_the_first_run_makes_private_files_and_one_owner(tmp_path):
    stack = Stack(tmp_path)
    stack.forks = False
    try:
        link = stack.start().setup_link()
        browser = requests.Session()
        browser.get(link, timeout=60)
        form = {"tenant": "Acme Ltd", "email": " Owner@Example.com ", "password": PASSWORD, "again": PASSWORD}
        browser.post(link, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, timeout=60)
        me = browser.get(f"{stack.url}/api/v1/me/", timeout=60).json()
        second = stack.run("serve", "--port", "0")

        assert (me["email"], me["role"], me["tenant"]["slug"]) == ("owner@example.com", "owner", "acme-ltd")
        assert requests.get(link, timeout=60).status_code == 404
        assert requests.get(f"{stack.url}/healthz", timeout=60).status_code == 200
        for name in ("encryption.keys", "django-secret", "xsession.sqlite3", "xsession.sqlite3-wal"):
            assert stat.S_IMODE((stack.data / name).stat().st_mode) == 0o600
        assert second.returncode == 1
        assert "holds the data folder" in second.stderr
    finally:
        stack.close()


@pytest.mark.one_process
@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"DATABASE_URL": "sqlite://:memory:"}, "in-memory"),
        ({"DATABASE_URL": "mysql://localhost/x"}, "postgres://"),
        ({"REDIS_URL": "redis://127.0.0.1:1"}, "PostgreSQL"),
        ({"XSESSION_ENCRYPTION_KEY": "a"}, "Did you mean XSESSION_ENCRYPTION_KEYS?"),
        ({"XSESSION_CHAT_ENABLED": "maybe"}, "XSESSION_CHAT_ENABLED"),
        ({"XSESSION_PUBLIC_URL": "chat.example.com"}, "XSESSION_PUBLIC_URL"),
        ({"REDIS_URL": "localhost:6379"}, "REDIS_URL must start"),
        ({"XSESSION_ENCRYPTION_KEYS": "short"}, "XSESSION_ENCRYPTION_KEYS"),
    ],
)
def test_serve_refuses_a_wrong_setting_in_one_line(new_stack, settings, named):
    refused = new_stack(**settings).run("serve", "--port", "0")
    [line] = refused.stderr.splitlines()
    assert refused.returncode == 1
    assert named in line


@pytest.mark.scaled_out
def test_scaled_out_the_encryption_keys_are_required(new_stack):
    stack = new_stack(XSESSION_ENCRYPTION_KEYS="")
    refused = stack.run("worker")
    assert "XSESSION_ENCRYPTION_KEYS holds no key" in refused.stderr
    assert not (stack.data / "encryption.keys").exists()


@pytest.mark.one_process
def test_with_chat_off_the_admin_stays_and_links_follow_the_public_address(new_stack):
    stack = new_stack(XSESSION_CHAT_ENABLED=" False ", XSESSION_ENCRYPTION_KEYS=new_key())
    stack.env["XSESSION_PUBLIC_URL"] = f"HTTP://Chat.Example.test:{stack.port}/"
    api = stack.start().client(password=PASSWORD)
    conversation = stack.python(
        "owner = Principal.objects.get()\n"
        "result = Conversation.objects.create(tenant=owner.tenant, owner=owner).id"
    )
    browser = api.signed_in(PASSWORD)

    def status(path, **headers):
        return browser.get(stack.url + path, headers=headers, timeout=60).status_code

    assert [status(path) for path in ("/api/v1/conversations/", f"/c/{conversation}/")] == [404, 404]
    assert not opens(api, conversation)
    assert [status(path) for path in ("/admin/", "/api/v1/profiles/")] == [200, 200]
    assert [status("/healthz", Host=host) for host in ("chat.example.test", "other.test")] == [200, 400]
    link = api.post("invitations/", email="new@example.com")["link"]
    assert link.startswith(f"http://chat.example.test:{stack.port}/invite/")


@pytest.mark.one_process
@pytest.mark.parametrize("path", ["/api/v1/conversations/", "/accounts/login/"])
def test_an_oversized_request_is_refused_by_its_length_alone(stack, path):
    connection = http.client.HTTPConnection("127.0.0.1", stack.port, timeout=60)
    connection.request("POST", path, headers={"Content-Length": str(400 * 2**20)})
    refused = connection.getresponse()
    assert (refused.status, json.load(refused)["code"]) == (413, "request_too_large")


@pytest.mark.one_process
def test_an_oversized_request_of_no_stated_length_is_not_kept(new_stack):
    stack = new_stack().start()
    server = psutil.Process(stack.processes["web"].pid)
    before = server.memory_info().rss

    refused = requests.post(f"{stack.url}/api/v1/profiles/", (b"x" * 2**20 for _ in range(100)), timeout=60)

    assert refused.status_code == 413
    assert server.memory_info().rss - before < 20 * 2**20


@pytest.mark.one_process
def test_an_overlong_address_is_refused_in_words(api):
    refused = api.request("GET", "search/", params={"q": "x" * 100_000})
    assert (refused.status_code, refused.json()["code"]) == (414, "request_too_large")
