"""Apps that register themselves (RFC 7591). A client is only a name and an address: it can reach
nothing until a person grants it something."""

import secrets
import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from allauth.idp.oidc.models import Client
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from profiles.identity.oauth.hashers import RandomSecretHasher
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Grant
from profiles.tenants.resources import AGENT_SCOPES
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import all_tenants

AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]
APP_GRANT_TYPES = ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"]
UNUSED_LIFETIME = timedelta(days=30)
LOOPBACK = ("127.0.0.1", "::1", "localhost")
BROWSER_SCHEMES = ("", "javascript", "data", "vbscript", "file", "blob", "about", "ftp", "ws", "wss")


def new_secret() -> tuple[str, str]:
    """A client secret, and what is stored of it."""
    secret = "xsc_" + secrets.token_urlsafe(32)
    return secret, make_password(secret, hasher=RandomSecretHasher())


@dataclass(frozen=True)
class Metadata:
    """What an app says of itself, once checked."""

    name: str
    auth_method: str
    grant_types: list[str]
    scopes: list[str]
    redirect_uris: list[str]


def make_client(
    *,
    name: str,
    public: bool,
    grant_types: list[str],
    scopes: list[str],
    redirect_uris: list[str],
    client_id: str = "",
) -> tuple[Client, str]:
    """Stores a client, in place of any with `client_id`, and returns it with its secret.

    `scopes` are its default. It may ask for others later, as MCP clients do: the grant is the limit.
    """
    secret, stored = new_secret()
    client, _ = Client.objects.get_or_create(pk=client_id or uuid.uuid4().hex, defaults={"secret": stored})
    client.name, client.secret = name, stored
    client.type = Client.Type.PUBLIC if public else Client.Type.CONFIDENTIAL
    client.set_grant_types(grant_types)
    client.set_redirect_uris(redirect_uris)
    client.set_scopes(Scope.values)
    client.set_default_scopes(scopes)
    client.save()
    return client, secret


def authenticate(*, client_id: str, secret: str) -> Client:
    """Returns the client, if it has no secret or this is its secret."""
    client = Client.objects.filter(pk=client_id).first()
    if client is None or (client.type != Client.Type.PUBLIC and not client.check_secret(secret)):
        raise Refusal("invalid_client", "The client id or the secret is wrong.", status=401)
    return client


def register(body: Any) -> dict[str, Any]:
    """Registers an app, and returns the answer to its request."""
    metadata = read_metadata(body)
    client, secret = save_app(metadata)
    return {
        "client_id": client.id,
        "client_id_issued_at": int(client.created_at.timestamp()),
        "client_name": metadata.name,
        "token_endpoint_auth_method": metadata.auth_method,
        "grant_types": metadata.grant_types,
        "response_types": ["code"],
        "redirect_uris": metadata.redirect_uris,
        "scope": " ".join(metadata.scopes),
    } | ({} if metadata.auth_method == "none" else {"client_secret": secret, "client_secret_expires_at": 0})


@transaction.atomic
def save_app(metadata: Metadata, *, client_id: str = "") -> tuple[Client, str]:
    _forget_unused()
    return make_client(
        name=metadata.name,
        public=metadata.auth_method == "none",
        grant_types=metadata.grant_types,
        scopes=metadata.scopes,
        redirect_uris=metadata.redirect_uris,
        client_id=client_id,
    )


def read_metadata(metadata: Any) -> Metadata:
    """Checks an app's registration or metadata document."""
    if not isinstance(metadata, dict):
        raise _bad("The body must be a JSON object.")
    name = " ".join(str(metadata.get("client_name") or "").split())[:100] or "Unnamed app"
    method = metadata.get("token_endpoint_auth_method") or "client_secret_basic"
    asked = _strings(metadata, "grant_types") or APP_GRANT_TYPES[:1]
    grant_types = [kind for kind in APP_GRANT_TYPES if kind in asked]
    redirect_uris = _strings(metadata, "redirect_uris")
    scopes = [scope for scope in Scope.values if scope in str(metadata.get("scope")).split()]
    if not name.isprintable():
        raise _bad("client_name has an invisible character.")
    if method not in AUTH_METHODS:
        raise _bad(f"token_endpoint_auth_method must be one of {', '.join(AUTH_METHODS)}.")
    if not set(grant_types) - {"refresh_token"}:
        raise _bad("Ask for the code or the device grant. Client credentials come from a team's admin.")
    if APP_GRANT_TYPES[2] in grant_types and method != "none":
        raise _bad("The device grant needs token_endpoint_auth_method none.")
    if not all(map(_may_redirect_to, redirect_uris)) or ("authorization_code" in asked and not redirect_uris):
        raise Refusal(
            "invalid_redirect_uri",
            "Give redirect_uris with HTTPS, HTTP on loopback or an app's own scheme, and with no fragment.",
        )
    return Metadata(name, method, grant_types, scopes or list(map(str, AGENT_SCOPES)), redirect_uris)


def _may_redirect_to(uri: str) -> bool:
    if not (uri.isascii() and uri.isprintable()) or len(uri) > 2000 or set(uri) & set(" #\\"):
        return False
    try:
        url = urlsplit(uri)
        if url.port == 0 or "@" in url.netloc:
            return False
    except ValueError:
        return False
    if url.scheme in ("http", "https"):
        return url.hostname in LOOPBACK or (url.scheme == "https" and bool(url.hostname))
    return url.scheme not in BROWSER_SCHEMES


def _forget_unused() -> None:
    with all_tenants():
        old = Client.objects.filter(created_at__lt=timezone.now() - UNUSED_LIFETIME)
        old.exclude(pk__in=Grant.objects.values("client_id")).delete()


def _strings(metadata: dict[str, Any], name: str) -> list[str]:
    value = metadata.get(name) or []
    if not isinstance(value, list) or len(value) > 20 or not all(isinstance(each, str) for each in value):
        raise _bad(f"{name} must be a list of at most 20 strings.")
    return [each.strip() for each in value]


def _bad(message: str) -> Refusal:
    return Refusal("invalid_client_metadata", message)
