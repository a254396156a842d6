"""The inbox on the running product: its socket, calls that wait, and quotas."""

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.client import Client, Socket
from tests.support.model import Say
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.xsession.identity.test_service_changes import connect


def inbox_socket(client):
    url = f"{client.url.replace('http', 'ws', 1)}/ws/v1/notifications/"
    return Socket(url, additional_headers={"Authorization": f"Bearer {client.token}"})


def until_unread(socket, count):
    # Well within the socket's own periodic look, so that only a broadcast can bring it.
    while socket.receive(timeout=20)["unread"] != count:
        pass


@pytest.mark.parametrize("ending", ["approve", "stop"])
def test_a_call_that_waits_is_counted_live_until_it_waits_no_longer(api, model, ending):
    with CountingServer() as server, inbox_socket(api) as socket:
        server.offer("count")
        chat = Tooled(api, model, server, approval="writes")
        assert socket.receive() == {"type": "inbox", "unread": 0}

        turn = chat.waiting(chat.start("count"))
        until_unread(socket, 1)
        [told], [call] = api.all("notifications/"), chat.calls()
        assert (told["kind"], told["tool_call"]) == ("tool_call.waiting", call["id"])

        api.post(f"turns/{turn['id']}/{ending}/")
        until_unread(socket, 0)
        api.ended(turn)
    assert [row["read"] for row in api.all("notifications/")] == [True]


@pytest.mark.parametrize("by_name", [True, False])
def test_a_services_call_is_told_to_those_who_may_decide_it(stack, api, model, by_name):
    robot = connect(stack, api.post("services/", name="Support"))
    robot.profile(model)
    writer = stack.client("member", tenant=api.tenant)
    with CountingServer() as server:
        server.offer("refund")
        chat = Tooled(robot, model, server, approval="writes")
        robot.post(f"{chat.path}shares/", member=api.get("me/")["id"], access="read")
        robot.post(f"{chat.path}shares/", member=writer.get("me/")["id"] if by_name else None, access="write")
        turn = chat.waiting(chat.start("refund"))

        def waiting_for(person):
            return person.all("notifications/", kind="tool_call.waiting", read=False)

        assert [len(waiting_for(each)) for each in (robot, writer, api)] == [1, 1, 0 if by_name else 1]
        writer.post(f"tool-calls/{waiting_for(writer)[0]['tool_call']}/deny/")
        assert waiting_for(robot) == waiting_for(writer) == waiting_for(api) == []
        robot.ended(turn)


def test_the_socket_needs_a_token_that_reads_and_ends_with_it(api, stack):
    reader, other = (
        api.post("tokens/", name="t", scopes=[s]) for s in ("conversations:read", "profiles:read")
    )
    for token in ("", other["token"]):
        with pytest.raises(InvalidStatus):
            inbox_socket(Client(stack.url, token))

    with inbox_socket(Client(stack.url, reader["token"])) as socket:
        socket.receive()
        api.delete(f"tokens/{reader['id']}/")
        with pytest.raises(ConnectionClosed) as closed:
            until_unread(socket, None)
    assert closed.value.rcvd.code == 4401


@pytest.mark.parametrize(("quota", "whose"), [("members", "Your"), ("tenant", "Your team's")])
def test_a_quota_is_told_once_near_its_end_and_once_at_it(api, stack, model, quota, whose):
    api.patch(f"profiles/{api.all('profiles/')[0]['id']}/", shared=True)
    api.patch(f"quotas/{quota}/", tokens=10_000)
    member = stack.client("member", tenant=api.tenant)
    chat = member.conversation(title="Spending")

    for spent in (7000, 1000, 500, 1500):
        model.queue(Say("Done.", usage=(1, spent - 1)))
        assert member.say(chat, "More")["status"] == "completed"

    told = [f"{whose} monthly quota is used up.", f"{whose} monthly quota is 80% used."]
    assert [row["text"] for row in member.all("notifications/")] == told
    assert [row["text"] for row in api.all("notifications/")] == (told if quota == "tenant" else [])
