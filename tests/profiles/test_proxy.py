"""An outbound proxy and a private authority. Every name leads to the test's own servers on loopback."""

import asyncio
import ssl
import subprocess

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from profiles import guard
from profiles.guard import EndpointRefused, Policy, guarded_session
from tests.profiles.test_guard import LoopbackResolver
from tests.support.needs import need

NAME = "models.test"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authority")
    command = f"req -x509 -newkey ed25519 -nodes -subj /CN={NAME} -addext subjectAltName=DNS:{NAME}"
    files = ["-keyout", folder / "key.pem", "-out", folder / "cert.pem"]
    subprocess.run([need("openssl"), *command.split(), *files], check=True, capture_output=True)
    return folder / "cert.pem"


@pytest.fixture
async def port(certificate):
    """Of an HTTPS server that answers with the Host that it was asked for."""

    async def answer(request):
        return web.Response(text=request.host)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    app = web.Application()
    app.router.add_get("/", answer)
    server = Server(app, host="127.0.0.1")
    await server.start_server(ssl=context)
    async with server:
        yield server.port


class Proxy:
    """Notes each CONNECT, and tunnels it to the test's server whatever it names."""

    def __init__(self, port):
        self.port, self.heads, self.url = port, [], ""

    async def serve(self, reader, writer):
        self.heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)


async def copy(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()


@pytest.fixture
async def proxy(port):
    proxy = Proxy(port)
    async with await asyncio.start_server(proxy.serve, "127.0.0.1", 0) as server:
        proxy.url = f"http://user:secret@proxy.test:{server.sockets[0].getsockname()[1]}"
        yield proxy


@pytest.fixture
def loopback_is_public(monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: True)


async def fetch(policy, url):
    async with guarded_session(policy, LoopbackResolver()) as session, session.get(url) as response:
        return await response.text()


async def test_a_private_authority_is_trusted_only_when_it_is_named(port, certificate):
    host = f"{NAME}:{port}"
    assert await fetch(Policy.parse(host, ca_file=str(certificate)), f"https://{host}") == host
    with pytest.raises(aiohttp.ClientConnectorCertificateError):
        await fetch(Policy.parse(host), f"https://{host}")


@pytest.mark.usefixtures("loopback_is_public")
@pytest.mark.parametrize(("listed", "asked"), [(False, "127.0.0.1"), (True, NAME)])
async def test_the_proxy_is_given_the_checked_address_or_a_listed_name(
    listed, asked, port, proxy, certificate
):
    host = f"{NAME}:{port}"
    policy = Policy.parse(host if listed else "", proxy=proxy.url, ca_file=str(certificate))
    assert await fetch(policy, f"https://{host}") == host
    assert proxy.heads[0].startswith(f"CONNECT {asked}:{port} ")
    assert "Proxy-Authorization: Basic dXNlcjpzZWNyZXQ=" in proxy.heads[0]
    assert "secret" not in repr(policy)


@pytest.mark.usefixtures("loopback_is_public")
async def test_the_certificate_is_checked_against_the_name_through_the_proxy(port, proxy, certificate):
    policy = Policy.parse("", proxy=proxy.url, ca_file=str(certificate))
    async with guarded_session(policy, LoopbackResolver()) as session:
        await (await session.get(f"https://{NAME}:{port}")).read()
        with pytest.raises(aiohttp.ClientConnectorCertificateError):
            await session.get(f"https://other.test:{port}")


async def test_a_private_address_is_refused_before_the_proxy_hears_of_it(port, proxy):
    own_address = proxy.url.partition("@")[2]
    for host in (f"{NAME}:{port}", f"127.0.0.1:{port}", own_address):
        with pytest.raises(EndpointRefused):
            await fetch(Policy.parse("", proxy=proxy.url), f"https://{host}")
    assert proxy.heads == []


async def test_an_allowed_private_endpoint_is_called_directly(port, proxy, certificate):
    host = f"{NAME}:{port}"
    assert (
        await fetch(Policy.parse(host, proxy=proxy.url, ca_file=str(certificate)), f"https://{host}") == host
    )
    assert proxy.heads == []


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"proxy": "socks5://user:secret@proxy.test"}, "XSESSION_OUTBOUND_PROXY"),
        ({"ca_file": __file__}, "XSESSION_CA_FILE"),
    ],
)
def test_a_wrong_setting_is_named(given, said):
    with pytest.raises(ValueError, match=said) as raised:
        Policy.parse("", **given)
    assert "secret" not in str(raised.value)
