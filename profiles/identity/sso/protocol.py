"""The OpenID Connect code flow toward a tenant's provider. It ends in claims, and decides nothing."""

import base64
import hashlib
import secrets
import time
from typing import Any
from urllib.parse import quote

import jwt
from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest

from profiles.addresses import BadAddress, parse_url
from profiles.identity.fetch import BadAnswer, FetchFailed, fetch_json
from profiles.identity.models import SignInProvider
from profiles.sealed import read_secret
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant

DISCOVERY_PATH = "/.well-known/openid-configuration"
GOOGLE = "https://accounts.google.com"
DISCOVERY_SECONDS = 600
CLOCK_SKEW_SECONDS = 60
ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
SESSION_FLOWS = "sso_flows"
FLOW_SECONDS = 600
MOST_FLOWS = 10

# Each process keeps its own, so that signing in needs no Redis.
_discovered = LocMemCache("oidc-discovery", {})


def sign_in_url(tenant: Tenant) -> str:
    return f"{settings.XSESSION_PUBLIC_URL}/sso/{quote(tenant.slug)}/"


def callback_url(tenant: Tenant) -> str:
    """The redirect address. Each tenant has its own, so that no provider's answer can pass for another's."""
    return f"{sign_in_url(tenant)}callback/"


def discover(issuer: str) -> dict[str, Any]:
    document = _fetch(issuer + DISCOVERY_PATH, "discovery document")
    if str(document.get("issuer")).rstrip("/") != issuer:
        raise FetchFailed(f"The provider calls itself {str(document.get('issuer'))[:200]}. Give that issuer.")
    for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
        try:
            parse_url(str(document.get(name)))
        except BadAddress:
            raise FetchFailed(f"The provider's discovery document has no valid {name}.") from None
    _discovered.set(_cache_key(issuer), document, DISCOVERY_SECONDS)
    return document


def begin(request: HttpRequest, provider: SignInProvider, *, next_url: str) -> str:
    """Starts a sign-in, and returns where to send the browser."""
    endpoint = parse_url(_metadata(provider)["authorization_endpoint"])
    state, nonce, verifier = (secrets.token_urlsafe(32) for _ in range(3))
    flow = {"verifier": verifier, "nonce": nonce, "next": next_url, "until": time.time() + FLOW_SECONDS}
    # Several tabs may each have begun one.
    flows = [*request.session.get(SESSION_FLOWS, {}).items(), (_flow_key(provider, state), flow)]
    request.session[SESSION_FLOWS] = dict(flows[-MOST_FLOWS:])
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    parameters = {
        "response_type": "code",
        "client_id": provider.client_id,
        "redirect_uri": callback_url(provider.tenant),
        "scope": provider.scopes,
        "nonce": nonce,
        "state": state,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    return str(endpoint.update_query(parameters))


def finish(request: HttpRequest, provider: SignInProvider) -> tuple[dict[str, Any], str]:
    """The person's claims, and the page that they were going to."""
    if "error" in request.GET:
        raise Refusal("sso_denied", "The sign-in was cancelled, or the provider refused it.", status=403)
    flows = request.session.get(SESSION_FLOWS, {})
    flow = flows.pop(_flow_key(provider, request.GET.get("state", "")), None)
    request.session[SESSION_FLOWS] = flows
    if flow is None or flow["until"] < time.time():
        raise Refusal("sso_expired", "This sign-in is too old, or began in another browser. Start again.")
    metadata = _metadata(provider)
    tokens = _redeem(request, provider, metadata, flow["verifier"])
    claims = _verified(str(tokens.get("id_token", "")), provider, metadata)
    if claims.get("nonce") != flow["nonce"]:
        raise FetchFailed("The provider's ID token belongs to another sign-in.")
    if endpoint := metadata.get("userinfo_endpoint"):
        more = _fetch(str(endpoint), "userinfo", Authorization=f"Bearer {tokens['access_token']}")
        if more.get("sub") != claims["sub"]:
            raise FetchFailed("The provider's userinfo is about someone else than its ID token.")
        claims |= more
    return claims, flow["next"]


def _redeem(
    request: HttpRequest, provider: SignInProvider, metadata: dict[str, Any], verifier: str
) -> dict[str, Any]:
    secret = read_secret(provider, "sealed_secret")
    methods = str(metadata.get("token_endpoint_auth_methods_supported", "client_secret_basic"))
    headers = {}
    form = {
        "grant_type": "authorization_code",
        "code": request.GET.get("code", ""),
        "redirect_uri": callback_url(provider.tenant),
        "code_verifier": verifier,
    }
    if secret and "client_secret_basic" in methods:
        # RFC 6749 form-encodes both parts of the Basic header.
        pair = ":".join(quote(part, safe="") for part in (provider.client_id, secret))
        headers["Authorization"] = "Basic " + base64.b64encode(pair.encode()).decode()
    else:
        form |= {"client_id": provider.client_id} | ({"client_secret": secret} if secret else {})
    try:
        tokens = fetch_json(
            metadata["token_endpoint"], what="The provider's token", form=form, headers=headers
        )
    except BadAnswer:
        tokens = {}
    if "access_token" not in tokens:
        raise FetchFailed(
            "The provider gave no token for this sign-in. An admin should check the client id and secret."
        )
    return tokens


def _verified(id_token: str, provider: SignInProvider, metadata: dict[str, Any]) -> dict[str, Any]:
    published = _fetch(metadata["jwks_uri"], "key set")
    # Google's tokens name it with or without the scheme.
    issuers = [metadata["issuer"], *([GOOGLE.partition("://")[2]] if provider.issuer == GOOGLE else [])]
    try:
        key_id = jwt.get_unverified_header(id_token).get("kid")
        keys = [key for key in jwt.PyJWKSet.from_dict(published).keys if key.public_key_use != "enc"]
        key = next(key for key in keys if key_id in (None, key.key_id))
        claims: dict[str, Any] = jwt.decode(
            id_token,
            key.key,
            algorithms=ALGORITHMS,
            audience=provider.client_id,
            issuer=issuers,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )
    except (jwt.PyJWTError, StopIteration, AttributeError, TypeError, ValueError) as error:
        reason = str(error) if isinstance(error, jwt.PyJWTError) else "no published key fits it"
        raise FetchFailed(f"The provider's ID token is not valid: {reason}.") from None
    return claims


def _fetch(url: str, what: str, **headers: str) -> dict[str, Any]:
    return fetch_json(url, what=f"The provider's {what}", headers=headers)


def _metadata(provider: SignInProvider) -> dict[str, Any]:
    return _discovered.get(_cache_key(provider.issuer)) or discover(provider.issuer)


def _cache_key(issuer: str) -> str:
    return f"oidc:{hashlib.sha256(issuer.encode()).hexdigest()}"


def _flow_key(provider: SignInProvider, state: str) -> str:
    return f"{provider.tenant_id} {provider.issuer} {state}"
