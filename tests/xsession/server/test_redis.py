import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support.nginx import make_certificate
from tests.support.services import Redis
from tests.support.stack import ROOT, clean_environment
from tests.support.waiting import wait_until

pytestmark = pytest.mark.scaled_out

EACH_CLIENT = """
import asyncio, django
django.setup()
from django.core.cache import cache
from chat.pubsub import Publisher
from xsession.celery import app
for call in (
    lambda: cache.get("a"),
    lambda: app.send_task("a", retry=False),
    lambda: asyncio.run(Publisher()._redis.ping()),
):
    try:
        call()
        print("connected")
    except Exception as error:
        print("refused" if "certificate verify failed" in str(error) else repr(error))
"""


def test_all_three_clients_verify_the_certificate_and_its_name(tmp_path):
    make_certificate(tmp_path, name="xsession.test")
    redis = Redis(certificates=tmp_path)

    def outcomes(url):
        ours = {
            "DJANGO_SETTINGS_MODULE": "xsession.settings",
            "XSESSION_DATA_DIR": str(tmp_path),
            "REDIS_URL": url,
        }
        command = [sys.executable, "-c", EACH_CLIENT]
        return subprocess.check_output(
            command, env=clean_environment() | ours, cwd=ROOT, text=True
        ).splitlines()

    trusted = f"{redis.url}?ssl_ca_certs={tmp_path}/fullchain.pem"
    try:
        assert outcomes(redis.url) == ["refused"] * 3
        assert outcomes(trusted.replace("127.0.0.1", "localhost")) == ["refused"] * 3
        assert outcomes(trusted) == ["connected"] * 3
    finally:
        redis.stop()


def test_the_web_process_goes_on_while_redis_is_paused(new_stack, model):
    stack = new_stack(XSESSION_REQUESTS_PER_MINUTE="1000", XSESSION_TURNS_PER_USER="30").start()
    api = stack.client()
    api.profile(model)
    conversations = [api.conversation(title="Paused") for _ in range(16)]
    assert api.say(conversations[0], "Before")["status"] == "completed"

    os.kill(stack.redis.pid, signal.SIGSTOP)
    with ThreadPoolExecutor(16) as pool:
        turns = pool.map(lambda id: api.start(id, "Meanwhile"), conversations)
        assert requests.get(f"{stack.url}/livez", timeout=60).status_code == 200
        turns = list(turns)
    wait_until(lambda: "Redis has stopped answering" in stack.log(), "the stall to be noticed")
    assert requests.get(f"{stack.url}/readyz", timeout=60).status_code == 200
    with api.socket(conversations[0]) as socket:
        socket.until("ready")
        os.kill(stack.redis.pid, signal.SIGCONT)
        socket.until("turn.ended")

    assert {api.ended(turn)["status"] for turn in turns} == {"completed"}


def test_no_call_waits_once_one_has_run_into_the_time_limit(settings):
    import redis as client

    from xsession.redis_calls import RedisCache

    redis = Redis()
    settings.XSESSION_SCALED_OUT, settings.REDIS_URL = True, redis.url
    settings.REDIS_OPTIONS = {"socket_timeout": 0.2}
    cache = RedisCache(redis.url, {"OPTIONS": settings.REDIS_OPTIONS})

    def answers():
        try:
            return cache.get("a", True)
        except client.TimeoutError:
            return False

    try:
        os.kill(redis.pid, signal.SIGSTOP)
        with pytest.raises(client.TimeoutError, match="Timeout reading"):
            cache.get("a")
        with pytest.raises(client.TimeoutError, match="stopped answering"):
            cache.add("a", 1)
        os.kill(redis.pid, signal.SIGCONT)
        wait_until(answers, "Redis to be used again")
    finally:
        redis.stop()
