"""Turns a pasted endpoint address into the one form that is stored."""

import re

from yarl import URL

MAX_LENGTH = 2000
_EXAMPLE = "such as https://api.example.com/v1"
# What comes along when an address is copied from a web page, a chat or a config file.
_WRAPPING = re.compile(r"""^[\s\u200b-\u200f\ufeff"'`<]+|[\s\u200b-\u200f\ufeff"'`>]+$""")
_ROUTE = re.compile(r"(/chat/completions|/responses|/messages|/embeddings|/models)$", re.IGNORECASE)
_NATIVE_PROTOCOLS = {"api.openai.com": "responses", "api.anthropic.com": "anthropic"}
_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*|[0-9a-f.]*:[0-9a-f:.]+")
_SECRET_NAME = re.compile(r"key|token|secret|passw|auth|credential|signature|^(sig|code)$", re.IGNORECASE)


class BadAddress(ValueError):
    """Its message never quotes the address, which may hold a key."""


def normalise_base_url(text: str, *, keep_route: bool = False) -> str:
    url = parse_url(text)
    if url.user is not None or url.password is not None:
        raise BadAddress("Take the user name and password out of the address. A key has its own field.")
    if any(_SECRET_NAME.search(name) for name in url.query):
        raise BadAddress("The address seems to hold a key after its '?'. Move that to the key field.")
    path = re.sub("/+", "/", url.raw_path).rstrip("/")
    path = path if keep_route else _ROUTE.sub("", path)
    host, port = host_and_port(url)
    if not path and not keep_route and host in _NATIVE_PROTOCOLS:
        path = "/v1"  # the official SDKs' own base URL leaves it out
    authority = host if url.is_default_port() else f"{host}:{port}"
    query = f"?{url.raw_query_string}" if url.raw_query_string else ""
    return f"{url.scheme}://{authority}{path}{query}"


def suggested_protocol(address: str) -> str:
    """The protocol that an address, as it was pasted or as it is stored, most likely speaks best."""
    url = parse_url(address)
    host, path = host_and_port(url)[0], url.path.lower().rstrip("/")
    if path.endswith("/responses") or (host.endswith(".azure.com") and path == "/openai/v1"):
        return "responses"
    if path.endswith(("/messages", "/anthropic/v1")):
        return "anthropic"
    return _NATIVE_PROTOCOLS.get(host, "chat")


def origin(url: str) -> str:
    """scheme://host:port, always with the port: the party that is sent the key."""
    parsed = parse_url(url)
    host, port = host_and_port(parsed)
    return f"{parsed.scheme}://{host}:{port}"


def parse_url(text: str) -> URL:
    """An http or https URL with a well-formed host, read by the parser that the HTTP client uses."""
    if len(text) > MAX_LENGTH:
        raise BadAddress(f"The address is longer than {MAX_LENGTH:,} characters.")
    text = _WRAPPING.sub("", text)
    if not text.lower().startswith(("http://", "https://")):
        raise BadAddress(f"The address must start with https:// or http://, {_EXAMPLE}.")
    if " " in text or not text.isprintable():
        raise BadAddress("The address has a space, a line break or an invisible character inside it.")
    try:
        url = URL(text)
        host, port = host_and_port(url)
    except (ValueError, IndexError):
        raise BadAddress(f"The address has no valid host and port. Give one {_EXAMPLE}.") from None
    if not port or not _HOST.fullmatch(host.strip("[]")):
        raise BadAddress(f"The address has no valid host and port. Give one {_EXAMPLE}.")
    return url


def host_and_port(url: URL) -> tuple[str, int]:
    return canonical_host(url.raw_host or ""), url.port or 0


def canonical_host(host: str) -> str:
    """Lower case, without the root's dot, and in brackets if it is an IPv6 address."""
    return f"[{host.lower()}]" if ":" in host else host.lower().removesuffix(".")
