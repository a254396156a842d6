"""Sessions here are aimed only at the test's own loopback server, even if the guard were broken."""

import asyncio
import re
import socket

import pytest
from aiohttp.abc import AbstractResolver

from profiles.guard import SETTING, EndpointRefused, Policy, guarded_session, is_public
from tests.support.model import Raw, Say, ScriptedModel


class LoopbackResolver(AbstractResolver):
    def __init__(self):
        self.lookups = 0

    async def resolve(self, host, port=0, family=socket.AF_INET):
        self.lookups += 1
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
def model():
    with ScriptedModel() as model:
        yield model


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1"),
        *("192.0.0.192", "198.18.0.1", "224.0.0.1", "255.255.255.255", "168.63.129.16"),
        *("::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
        *("2130706433", "not an address"),
    ],
)
def test_address_is_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14"])
def test_address_is_public(address):
    assert is_public(address)


@pytest.mark.parametrize(
    ("setting", "policy"),
    [
        *((setting, Policy()) for setting in ("", " False ", "0")),
        *((setting, Policy(allow_any=True)) for setting in ("true", " TRUE\n", '"true"')),
        (
            " LocalHost:11434 , [::1]:8080,",
            Policy(allowed=frozenset({("localhost", 11434), ("[::1]", 8080)})),
        ),
        (
            "http://gpu:8000/v1/,https://llm.corp",
            Policy(allowed=frozenset({("gpu", 8000), ("llm.corp", 443)})),
        ),
        ("gpu:80", Policy(allowed=frozenset({("gpu", 80)}))),
    ],
)
def test_setting_is_read_as_people_write_it(setting, policy):
    assert Policy.parse(setting) == policy


@pytest.mark.parametrize("entry", ["localhost", "::1", "gpu:port", "gpu:70000", "*:80", "10.0.0.0/8", "true"])
def test_bad_entry_is_named(entry):
    with pytest.raises(ValueError, match=re.escape(repr(entry))):
        Policy.parse(f"gpu:8000,{entry}")


@pytest.mark.parametrize(
    "url",
    [
        *("http://models.example/v1", "https://localhost/v1", "https://a.LOCALHOST.:8443/v1"),
        *("https://127.0.0.1/v1", "https://[::1]:8080/v1", "https://[::ffff:127.0.0.1]/v1"),
        *("https://2130706433/", "https://127.1/", "https://0x7f.0.0.0x1/", "https://0177.0.0.1./"),
        "https://１２７.０.０.１/",
    ],
)
def test_refusal_gives_the_setting_that_allows_it(url):
    with pytest.raises(EndpointRefused) as refused:
        Policy.parse("internal.corp:1").check_url(url)
    assert "internal.corp" not in str(refused.value)
    Policy.parse(re.search(rf"{SETTING}=(\S+)", str(refused.value))[1]).check_url(url)


def test_https_with_a_name_passes_the_offline_check_and_other_schemes_never_do():
    Policy().check_url("https://1password.example:8443/v1")
    with pytest.raises(EndpointRefused, match="https://"):
        Policy(allow_any=True).check_url("file:///v1")


@pytest.mark.parametrize(
    "start", ["https://models.example", "http://models.example", "http://127.0.0.1", "https://127.1"]
)
@pytest.mark.parametrize("setting", ["", "models.example:1,127.0.0.1:1"])
async def test_private_endpoint_is_never_dialled(start, setting):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        async with guarded_session(Policy.parse(setting), LoopbackResolver()) as session, asyncio.timeout(10):
            with pytest.raises(EndpointRefused, match=SETTING):
                await session.get(f"{start}:{server.getsockname()[1]}/")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("setting", ["true", "Models.Example:{port}"])
async def test_allowed_name_is_dialled_at_the_address_that_was_checked(setting, model):
    resolver = LoopbackResolver()
    async with guarded_session(Policy.parse(setting.format(port=model.port)), resolver) as session:
        response = await session.get(f"http://models.example:{model.port}/v1/models")
        assert (response.status, resolver.lookups) == (200, 1)


async def test_redirect_is_not_followed_even_to_an_allowed_place(model):
    model.queue(Raw(status=307, headers={"location": f"{model.url}/models"}), purpose="models")
    async with guarded_session(Policy.parse(model.address)) as session:
        with pytest.raises(EndpointRefused, match="redirect"):
            await session.get(f"{model.url}/models")
    assert len(model.requests) == 1


async def test_cookies_and_proxy_settings_are_ignored(model, monkeypatch):
    model.queue(Raw(headers={"set-cookie": "tenant=a"}), purpose="models")
    with ScriptedModel() as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy.address}")
        async with guarded_session(Policy(allow_any=True), LoopbackResolver()) as session:
            for _ in range(2):
                await (await session.get(f"http://models.example:{model.port}/v1/models")).read()
    assert ["cookie" in request.headers for request in model.requests] == [False, False]


async def test_more_than_a_hundred_streams_are_open_at_once(model):
    model.always(Say("held", pause_after=0))
    async with guarded_session(Policy.parse(model.address)) as session, asyncio.timeout(60):
        calls = (session.post(f"{model.url}/chat/completions", json={}) for _ in range(120))
        responses = await asyncio.gather(*calls)
        assert not any(response.closed for response in responses)
        for response in responses:
            response.close()
