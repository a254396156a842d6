import signal
import ssl

import pytest
import requests
from websockets.exceptions import ConnectionClosed

from bench.faults import checks
from bench.faults.provider import Provider
from bench.faults.users import User
from tests.support.client import Client
from tests.support.model import ANSWER, Say
from tests.support.nginx import nginx
from tests.support.stack import new_key
from tests.support.tool_server import CountingServer, Hold
from tests.support.tooling import Tooled
from tests.support.waiting import free_port, wait_until


def test_sigterm_finishes_a_step_and_hands_the_turn_to_the_next_generation(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model)
    streaming, later = api.conversation(title="Streaming"), api.conversation(title="Later")
    with CountingServer() as server, api.socket(streaming) as socket:
        slow = server.offer("slow", Hold("Done slowly"))
        server.offer("next")
        chat = Tooled(api, model, server)
        calling = chat.start("slow", "next")
        slow.wait_arrived()
        model.queue(held := Say("one two three four", pause_after=2))
        api.start(streaming, "Count")
        socket.until_text("one two ")

        old = stack.worker
        old.send_signal(signal.SIGTERM)
        wait_until(lambda: "Draining" in stack.log())
        waiting = api.start(later, "Hello")
        slow.release()
        held.release()
        assert socket.until("turn.ended")["data"]["status"] == "completed"
        assert old.wait(60) == 0
        assert (socket.text(), len(model.of("turn")), server.count("next")) == ("one two three four", 2, 0)
        if not stack.scaled_out:
            with pytest.raises(ConnectionClosed, match="4503"):
                socket.until("never")

        stack.start()
        assert [api.ended(turn)["status"] for turn in (calling, waiting)] == ["completed"] * 2
        assert [message["content"] for message in api.messages(chat.id)][2:] == ["Done slowly", "ok", ANSWER]
        assert (server.count("slow"), server.count("next")) == (1, 1)


@pytest.mark.one_process
def test_a_second_signal_ends_a_drain_and_keeps_the_text(new_stack, model):
    stack = new_stack().start()
    api = stack.client()
    api.profile(model)
    conversation = api.conversation(title="Endless")
    model.queue(held := Say("one two three", pause_after=2))
    turn = api.start(conversation, "Count")
    held.wait_paused()
    stack.worker.send_signal(signal.SIGTERM)
    wait_until(lambda: requests.get(f"{stack.url}/readyz", timeout=60).status_code == 503)
    assert requests.get(f"{stack.url}/livez", timeout=60).status_code == 200
    stack.worker.send_signal(signal.SIGTERM)
    assert stack.worker.wait(60) == 0
    stack.start()
    assert (api.ended(turn)["status"], api.messages(conversation)[-1]["content"]) == (
        "interrupted",
        "one two ",
    )


class BehindNginx(Client):
    def __init__(self, direct, url, certificate):
        super().__init__(url, direct.token)
        self.certificate = certificate

    def request(self, method, path, **options):
        return super().request(method, path, verify=self.certificate, **options)

    def socket(self, conversation, after=None):
        context = ssl.create_default_context(cafile=self.certificate)
        # The client reads and writes on two threads, and can hang if TLS 1.3's tickets arrive as it writes.
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        return super().socket(conversation, after, ssl=context)


@pytest.mark.scaled_out
@pytest.mark.slow
def test_a_rolling_restart_behind_nginx_interrupts_no_turn_and_loses_no_text(new_stack, model, tmp_path):
    front, second = free_port(), free_port()
    url = f"https://127.0.0.1:{front}"
    stack = new_stack(XSESSION_PUBLIC_URL=url, XSESSION_TRUSTED_PROXIES="1", XSESSION_SECRET_KEY=new_key())
    commands = {"web": ["serve", "--port", str(stack.port)], "web-2": ["serve", "--port", str(second)]}
    commands |= {"worker": ["worker"], "worker-2": ["worker"]}

    def launch(name):
        seen = len(stack.log())
        stack.spawn(name, *commands[name])
        stack.wait_for_output(name, "is ready" if "worker" in name else "is serving", after=seen)

    for name in commands:
        launch(name)
    model.always(Provider())
    with nginx(tmp_path, front, [stack.port, second]) as certificate, CountingServer() as stack.tools:
        stack.tools.offer("tick")
        stack.stack = stack
        stack.users = stack.clients = []
        for seed in range(4):
            api = BehindNginx(stack.client(), url, certificate)
            api.profile(model, context_window=8192)
            server = api.post("tool-servers/", name="Counter", url=stack.tools.url, approval="never")["id"]
            stack.users.append(User(api, server, seed))
            stack.users[-1].start()
        try:
            for name in commands:
                stack.processes[name].send_signal(signal.SIGTERM)
                assert stack.processes[name].wait(60) == 0
                launch(name)
        finally:
            for user in stack.users:
                user.ending = True
                user.join()
        wait_until(lambda: not stack.python(checks.OPEN))
        found = checks.violations(stack)
        for watcher in (each for user in stack.users for each in user.watchers.values()):
            watcher.closed = True
        assert api.request("GET", f"{url}/metrics").status_code == 403
        assert "max-age" in api.request("GET", "me/").headers["Strict-Transport-Security"]

    assert found == {}
    assert set(stack.python("result = list(Turn.objects.values_list('status', flat=True))")) - {
        "stopped"
    } == {"completed"}
    assert "Traceback" not in stack.log()
