"""The parts of the server that take bearer tokens, by the names that OAuth gives them (RFC 8707, 9728)."""

from urllib.parse import urlsplit

from django.conf import settings

from profiles.tenants.scopes import Scope

SCIM = "/scim/v2"
TOKEN_PATHS = {"/api/v1": ("/api/", "/ws/"), "/v1": ("/v1/",), "/mcp": ("/mcp/",), SCIM: (f"{SCIM}/",)}
TOKEN_ONLY = ("/v1", "/mcp", SCIM)
"""These take no cookie, so their views need no CSRF check."""
METADATA_PATH = "/.well-known/oauth-protected-resource"
AGENT_SCOPES = (Scope.CONVERSATIONS_READ, Scope.CONVERSATIONS_WRITE, Scope.PROFILES_READ)
"""What `/v1` and `/mcp` advertise. MCP clients ask for all that is advertised."""


def resource_at(path: str) -> str | None:
    """The resource that a request's path belongs to."""
    return next((name for name, prefixes in TOKEN_PATHS.items() if f"{path}/".startswith(prefixes)), None)


def resource_path(uri: str) -> str | None:
    """The resource that a client names: empty for the whole server, None if it is not ours."""
    url = urlsplit(uri.lower())
    origin = f"{url.scheme}://{url.netloc}".removesuffix(":443" if url.scheme == "https" else ":80")
    path = url.path.rstrip("/")
    return path if origin == settings.XSESSION_PUBLIC_URL and path in ("", *TOKEN_PATHS) else None


def challenge(path: str, *, error: str = "", scope: str = "") -> str:
    """The `WWW-Authenticate` value for a 401 or, with `insufficient_scope`, for a 403."""
    metadata = f"{settings.XSESSION_PUBLIC_URL}{METADATA_PATH}{resource_at(path) or ''}"
    parts = {"error": error, "scope": scope, "resource_metadata": metadata}
    return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in parts.items() if value)
