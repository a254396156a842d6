"""The outbound address guard: a tenant's URL must not reach the server's own network."""

import re
import socket
import ssl
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Self

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from yarl import URL

from profiles.addresses import BadAddress, canonical_host, host_and_port, parse_url

SETTING = "XSESSION_ALLOW_PRIVATE_ENDPOINTS"
CONNECT_SECONDS = 15

# No top-level domain is a number, so this also finds 2130706433, 127.1 and 0x7f.1.
_IP_LITERAL = re.compile(r"^\[|(^|\.)(\d+|0x[0-9a-f]*)$")
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not public, though `is_global` says so on some Python versions. The last is Azure's host agent.
_SPECIAL = tuple(map(ip_network, ["192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32"]))


class EndpointRefused(ValueError):
    """Its message is fit for the user who gave the address."""


class RedirectRefused(EndpointRefused):
    """Unlike the other refusals, it comes after the request was sent."""


def is_public(address: str) -> bool:
    try:
        ip = ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is not None:
            return is_public(str(inner))
        if ip not in _GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _SPECIAL)


@dataclass(frozen=True, slots=True)
class Policy:
    """The exceptions to "HTTPS, by a DNS name, to public addresses", and the way out to those."""

    allow_any: bool = False
    allowed: frozenset[tuple[str, int]] = frozenset()
    proxy: URL | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None
    """Trusts a private authority beside the system's."""

    @classmethod
    def parse(cls, setting: str, *, proxy: str = "", ca_file: str = "") -> Self:
        text = setting.strip().strip("\"'").strip()
        allow_any = text.lower() in ("true", "1", "yes", "on")
        listed = not allow_any and text.lower() not in ("", "false", "0", "no", "off")
        return cls(
            allow_any,
            frozenset(map(_entry, text.replace(",", " ").split() if listed else ())),
            _proxy_url(proxy) if proxy else None,
            _trusting(ca_file) if ca_file else None,
        )

    def exempts(self, host: str, port: int) -> bool:
        return self.allow_any or (host, port) in self.allowed

    def check_url(self, url: str) -> None:
        """Refuses what can be told without a lookup. A name's addresses are checked on connecting."""
        try:
            parsed = parse_url(url)
        except BadAddress as problem:
            raise EndpointRefused(str(problem)) from None
        host, port = host_and_port(parsed)
        if self.exempts(host, port):
            return
        if _IP_LITERAL.search(host):
            raise _refusal(host, port, "is an IP address, not a DNS name")
        if host.rpartition(".")[2] == "localhost":
            raise _refusal(host, port, "is the server itself")
        if parsed.scheme != "https":
            raise _refusal(host, port, "would be reached without HTTPS")


def _entry(entry: str) -> tuple[str, int]:
    # A URL implies its port; a bare host does not.
    if "://" in entry or re.search(r":\d+(/|$)", entry):
        try:
            return host_and_port(parse_url(entry if "://" in entry else f"http://{entry}"))
        except BadAddress:
            pass
    raise ValueError(
        f"{SETTING} has the entry {entry!r}, which is not host:port. "
        "Give false, true, or a list such as localhost:11434,[::1]:8080."
    )


def _proxy_url(text: str) -> URL:
    try:
        url = parse_url(text if "://" in text else f"http://{text}")
    except BadAddress:
        # Not quoted: it may hold a password.
        raise ValueError(
            "XSESSION_OUTBOUND_PROXY must be a URL such as http://proxy.example.com:3128."
        ) from None
    return url.with_path("/")


def _trusting(ca_file: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise ValueError(f"XSESSION_CA_FILE must name a file of PEM certificates: {error}") from None
    return context


def _refusal(host: str, port: int, reason: str) -> EndpointRefused:
    # The present list is not quoted: it names internal hosts, and any tenant can read this.
    return EndpointRefused(
        f"{host} {reason}, and this server calls only public HTTPS endpoints. To allow it, the operator "
        f"can set {SETTING}={host}:{port} (or add it to that list after a comma) and restart."
    )


class _GuardedResolver(AbstractResolver):
    """Checks the addresses behind a name. The connector dials exactly these, with no second lookup."""

    def __init__(self, policy: Policy, resolver: AbstractResolver) -> None:
        self._policy = policy
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        proxy = self._policy.proxy
        if proxy and (canonical_host(host), port) == host_and_port(proxy):
            return await self._resolver.resolve(host, port, family)
        return await self.checked(host, port, family)

    async def checked(self, host: str, port: int, family: socket.AddressFamily) -> list[ResolveResult]:
        results = await self._resolver.resolve(host, port, family)
        name = canonical_host(host)
        if self._policy.exempts(name, port) or all(is_public(result["host"]) for result in results):
            return results
        raise _refusal(name, port, "leads to a private address")

    async def close(self) -> None:
        await self._resolver.close()


class _GuardedConnector(aiohttp.TCPConnector):
    def __init__(self, policy: Policy, resolver: AbstractResolver) -> None:
        self._policy, self._guard = policy, _GuardedResolver(policy, resolver)
        super().__init__(resolver=self._guard, limit=0, ssl=policy.tls or True)

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        # IP literals never reach the resolver, so they are stopped here.
        self._policy.check_url(str(req.url.origin()))
        if self._policy.proxy:
            await self._send_by_proxy(req)
        return await super().connect(req, *args, **kwargs)

    async def _send_by_proxy(self, req: aiohttp.ClientRequest) -> None:
        """Routes a request through the proxy, unless it is for an allowed host on the private network."""
        host, port = req.url.raw_host or "", req.url.port or 0
        exempt = self._policy.exempts(canonical_host(host), port)
        try:
            addresses = [result["host"] for result in await self._guard.checked(host, port, socket.AF_UNSPEC)]
        except OSError as error:
            if not exempt:
                raise aiohttp.ClientConnectorDNSError(req.connection_key, error) from None
            addresses = []  # a name that only the proxy can look up
        if not all(map(is_public, addresses)):
            return
        # The header also keeps names that share an address from sharing a connection.
        req.update_proxy(self._policy.proxy, None, {"Host": req.headers["Host"]})
        if not exempt:
            # Given the name, the proxy would look it up again, and could be told a private address.
            req.server_hostname = host.removesuffix(".")
            req.url = req.url.with_host(min(addresses, key=lambda address: (":" in address, address)))


async def _refuse_redirects(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    response = await send(request)
    if response.status in (301, 302, 303, 307, 308):
        response.close()
        raise RedirectRefused(
            f"The endpoint answered with a redirect (HTTP {response.status}), and those are never followed. "
            "Give its final address, and check the https:// and the path."
        )
    return response


def guarded_session(policy: Policy, resolver: AbstractResolver | None = None) -> aiohttp.ClientSession:
    """A session that all tenants can share. Call it on the loop that will use it."""
    return aiohttp.ClientSession(
        connector=_GuardedConnector(policy, resolver or aiohttp.ThreadedResolver()),
        middlewares=(_refuse_redirects,),
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=False,
        timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS),
    )
