"""The OpenID Connect code flow toward a tenant's provider. It ends in claims, and decides nothing."""

import hashlib
import secrets
from typing import Any
from urllib.parse import quote

import requests
from allauth.core.internal.deferred import jwt
from allauth.core.internal.httpkit import add_query_params
from allauth.socialaccount.internal import statekit
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.oauth2.utils import generate_code_challenge
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

from profiles.addresses import BadAddress, parse_url
from profiles.identity.models import SignInProvider
from profiles.identity.sso.transport import ProviderProblem, guarded_requests
from profiles.sealed import read_secret
from profiles.tenants.errors import Refusal
from profiles.tenants.models import Tenant

DISCOVERY_PATH = "/.well-known/openid-configuration"
DISCOVERY_SECONDS = 600
CLOCK_SKEW_SECONDS = 60
ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]


def sign_in_url(tenant: Tenant) -> str:
    return f"{settings.XSESSION_PUBLIC_URL}/sso/{quote(tenant.slug)}/"


def callback_url(tenant: Tenant) -> str:
    """One for each tenant, so that no provider's answer can pass for another's."""
    return f"{sign_in_url(tenant)}callback/"


def discover(issuer: str) -> dict[str, Any]:
    document = _fetch(issuer + DISCOVERY_PATH, "discovery document")
    if str(document.get("issuer")).rstrip("/") != issuer:
        raise ProviderProblem(
            f"The provider calls itself {str(document.get('issuer'))[:200]}. Give that issuer."
        )
    for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
        try:
            parse_url(str(document.get(name)))
        except BadAddress:
            raise ProviderProblem(f"The provider's discovery document has no valid {name}.") from None
    cache.set(_cache_key(issuer), document, DISCOVERY_SECONDS)
    return document


def begin(request: HttpRequest, provider: SignInProvider, *, next_url: str) -> str:
    """Where to send the browser."""
    endpoint = str(parse_url(_metadata(provider)["authorization_endpoint"]))
    challenge, nonce = generate_code_challenge(), secrets.token_urlsafe(24)
    state = {"verifier": challenge.pop("code_verifier"), "nonce": nonce, "next": next_url}
    parameters = {
        "response_type": "code",
        "client_id": provider.client_id,
        "redirect_uri": callback_url(provider.tenant),
        "scope": provider.scopes,
        "nonce": nonce,
        "state": statekit.stash_state(request, provider_id=_state_owner(provider), state=state),
    }
    return str(add_query_params(endpoint, parameters | challenge))


def finish(request: HttpRequest, provider: SignInProvider) -> tuple[dict[str, Any], str]:
    """The person's claims, and the page that they were going to."""
    if "error" in request.GET:
        raise Refusal("sso_denied", "The sign-in was cancelled, or the provider refused it.", status=403)
    state = statekit.unstash_state(
        request, state_id=request.GET.get("state", ""), provider_id=_state_owner(provider)
    )
    if state is None:
        raise Refusal("sso_expired", "This sign-in is too old, or began in another browser. Start again.")
    metadata = _metadata(provider)
    tokens = _redeem(request, provider, metadata, state["verifier"])
    claims = _verified(str(tokens.get("id_token", "")), provider, metadata)
    if claims.get("nonce") != state["nonce"]:
        raise ProviderProblem("The provider's ID token belongs to another sign-in.")
    if endpoint := metadata.get("userinfo_endpoint"):
        more = _fetch(str(endpoint), "userinfo", Authorization=f"Bearer {tokens['access_token']}")
        if more.get("sub") != claims["sub"]:
            raise ProviderProblem("The provider's userinfo is about someone else than its ID token.")
        claims |= more
    return claims, state["next"]


def _redeem(
    request: HttpRequest, provider: SignInProvider, metadata: dict[str, Any], verifier: str
) -> dict[str, Any]:
    secret = read_secret(provider, "sealed_secret")
    methods = str(metadata.get("token_endpoint_auth_methods_supported", "client_secret_basic"))
    basic = bool(secret) and "client_secret_basic" in methods
    # RFC 6749 form-encodes both parts of the Basic header.
    name, secret = (quote(part, safe="") if basic else part for part in (provider.client_id, secret))
    client = OAuth2Client(
        request,
        name,
        secret,
        "POST",
        metadata["token_endpoint"],
        callback_url(provider.tenant),
        basic_auth=basic,
    )
    try:
        return dict(client.get_access_token(request.GET.get("code", ""), pkce_code_verifier=verifier))
    except (OAuth2Error, requests.RequestException, TypeError, ValueError):
        raise ProviderProblem(
            "The provider gave no token for this sign-in. An admin should check the client id and secret."
        ) from None


def _verified(id_token: str, provider: SignInProvider, metadata: dict[str, Any]) -> dict[str, Any]:
    published = _fetch(metadata["jwks_uri"], "key set")
    try:
        key_id = jwt.get_unverified_header(id_token).get("kid")
        keys = [key for key in jwt.PyJWKSet.from_dict(published).keys if key.public_key_use != "enc"]
        key = next(key for key in keys if key_id in (None, key.key_id))
        claims: dict[str, Any] = jwt.decode(
            id_token,
            key.key,
            algorithms=ALGORITHMS,
            audience=provider.client_id,
            issuer=metadata["issuer"],
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )
    except (jwt.PyJWTError, StopIteration, AttributeError, TypeError, ValueError) as error:
        reason = str(error) if isinstance(error, jwt.PyJWTError) else "no published key fits it"
        raise ProviderProblem(f"The provider's ID token is not valid: {reason}.") from None
    return claims


def _fetch(url: str, what: str, **headers: str) -> dict[str, Any]:
    try:
        response = guarded_requests().get(url, headers=headers)
        if response.status_code != 200:
            raise ProviderProblem(f"The provider answered HTTP {response.status_code} for its {what}.")
        document = response.json()
    except (requests.RequestException, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise ProviderProblem(f"The provider's {what} is not a JSON object.")
    return document


def _metadata(provider: SignInProvider) -> dict[str, Any]:
    return cache.get(_cache_key(provider.issuer)) or discover(provider.issuer)


def _cache_key(issuer: str) -> str:
    return f"oidc:{hashlib.sha256(issuer.encode()).hexdigest()}"


def _state_owner(provider: SignInProvider) -> str:
    return f"{provider.tenant_id} {provider.issuer}"
