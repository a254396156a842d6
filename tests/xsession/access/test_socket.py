import pytest
from websockets.exceptions import InvalidStatus

from tests.support.client import Client
from tests.support.team import PASSWORD
from tests.xsession.access.routes.conversations import SOCKETS


def opens(client, id, socket="socket", **options):
    try:
        with getattr(client, socket)(id, **options) as opened:
            return opened.until("ready")["type"] == "ready"
    except InvalidStatus as refusal:
        return refusal.response.status_code != 403


def test_every_socket_is_in_the_table():
    from xsession.asgi import websocket_routes

    assert {route.name for route in websocket_routes} == SOCKETS.keys()


def test_only_its_owner_opens_the_socket_of_a_conversation_or_a_session(stack):
    callers = {"owner": stack.client()}
    for name, role in {
        "member": "member",
        "admin": "admin",
        "auditor": "auditor",
        "teammate": "member",
    }.items():
        callers[name] = stack.client(role, tenant=callers["owner"].tenant)
    callers |= {"outsider": stack.client(), "nobody": Client(stack.url, "")}
    conversation = callers["member"].conversation()

    opened = {name: opens(client, conversation) for name, client in callers.items()}

    assert opened == {name: status == 101 for name, status in SOCKETS["conversation-socket"].items()}

    session = callers["member"].post("sessions/")["id"]
    opened = {name: opens(client, session, socket="session_socket") for name, client in callers.items()}
    assert opened == {name: status == 101 for name, status in SOCKETS["session-socket"].items()}


@pytest.mark.parametrize("command", [{"type": "send", "content": "Hi"}, {"type": "stop"}])
def test_a_socket_holds_to_the_tokens_scopes(api, stack, command):
    conversation = api.conversation()
    reader, writer = (
        Client(stack.url, api.post("tokens/", name="t", scopes=[f"conversations:{verb}"])["token"])
        for verb in ("read", "write")
    )

    assert not opens(writer, conversation)
    with reader.socket(conversation) as socket:
        socket.send(**command)
        assert socket.until("error")["code"] == "insufficient_scope"
    assert api.messages(conversation) == []


def test_the_cookie_opens_a_socket_only_from_our_own_page(stack):
    person = stack.client(password=PASSWORD)
    conversation = person.conversation()
    cookie = {"Cookie": f"xsession={person.signed_in(PASSWORD).cookies['xsession']}"}

    def from_origin(origin):
        return opens(person, conversation, additional_headers=cookie, origin=origin)

    assert from_origin(stack.url)
    assert not any(map(from_origin, ["https://elsewhere.test", "http://127.0.0.1:1", "null", None]))
