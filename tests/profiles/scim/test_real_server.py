import shlex
import subprocess

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed

from tests.profiles.scim.provider import op, patch_of
from tests.support.client import Client
from tests.support.model import Say
from tests.support.needs import need
from tests.support.team import PASSWORD
from tests.xsession.access.test_socket import opens
from tests.xsession.test_docs import example


def for_scim(owner):
    return Client(owner.url, owner.post("tokens/", name="SCIM", scopes=["scim"])["token"])


@pytest.mark.one_process
@pytest.mark.slow
def test_scim2_tester_finds_no_fault(stack):
    # These take seconds to import, which every process that collects the tests would pay.
    from scim2_tester import Status, check_server

    from tests.profiles.scim.quick_client import QuickClient

    headers = {"Authorization": f"Bearer {for_scim(stack.client()).token}"}
    with httpx2.Client(base_url=f"{stack.url}/scim/v2", headers=headers, timeout=60, trust_env=False) as http:
        results = check_server(QuickClient(http), seed=1)
    passing = (Status.SUCCESS, Status.COMPLIANT, Status.ACCEPTABLE)
    assert [(each.status, each.title, each.reason) for each in results if each.status not in passing] == []
    assert {"User", "Group"} <= {each.resource_type for each in results}


def test_a_deactivation_ends_everything_at_once_and_deletes_nothing(stack, model):
    owner = stack.client()
    idp, person = for_scim(owner), stack.client("member", tenant=owner.tenant, password=PASSWORD)
    id, browser = person.get("me/")["id"], person.signed_in(PASSWORD)
    person.profile(model)
    conversation = person.conversation(title="Work")
    stack.python(
        f"p = Principal.objects.get(pk={id!r}); "
        "Grant.objects.create(tenant_id=p.tenant_id, principal=p, client_id='app', name='App')"
    )

    def set_active(active):
        idp.call("PATCH", f"{stack.url}/scim/v2/Users/{id}", patch_of(op("Replace", "active", active)))

    def statuses():
        by_cookie = browser.get(f"{stack.url}/api/v1/me/", timeout=60)
        return by_cookie.status_code, person.request("GET", "me/").status_code

    assert statuses() == (200, 200)
    model.queue(Say("Counting: ", forever=True))
    with person.socket(conversation) as socket:
        socket.until("ready")
        turn = person.start(conversation, "Count.")
        socket.until_text("Counting")
        set_active("False")
        with pytest.raises(ConnectionClosed) as closed:
            socket.until("never")
    assert (closed.value.rcvd.code, statuses()) == (4401, (401, 401))
    model.wait_for(1).wait_disconnected()

    set_active("True")
    assert statuses() == (401, 401)
    assert stack.python(f"result = Grant.objects.filter(principal={id!r}, revoked_at=None).count()") == 0
    back = Client(stack.url, stack.command("token", person.email, "--tenant", owner.tenant))
    assert back.ended(turn)["status"] == "stopped"
    assert [message["content"][:5] for message in back.messages(conversation)] == ["Count", "Count"]


@pytest.mark.one_process
def test_a_token_for_scim_opens_no_socket(api):
    idp, conversation = for_scim(api), api.conversation()
    assert not opens(idp, conversation)
    assert not opens(idp, api.post("sessions/")["id"], socket="session_socket")


@pytest.mark.one_process
def test_the_example_runs_as_written(stack):
    need("jq"), need("curl")
    owner = stack.client()
    text = example("scim.md", "sh").replace("you@example.com", owner.email).replace("acme", owner.tenant)
    script = f'xsession() {{ {shlex.join(stack.program)} "$@"; }}\n{text}'
    environment = stack.env | {"XSESSION": stack.url, "NO_PROXY": "127.0.0.1"}
    printed = subprocess.check_output(["bash", "-e", "-c", script], env=environment, text=True, timeout=90)
    assert printed.strip() == "false"
