"""The requests of MCP's OAuth flow.

The SDK's own provider keeps a flow in one coroutine and repeats a request after a 401. Here a flow spans
two web requests, and no call may be repeated, so only its discovery and validation are used.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

import aiohttp
import httpx2
from mcp.client.auth import OAuthFlowError, OAuthRegistrationError, PKCEParameters, utils
from mcp.shared.auth import OAuthClientMetadata, OAuthMetadata, OAuthToken, ProtectedResourceMetadata
from mcp.shared.auth_utils import check_resource_allowed
from pydantic import ValidationError
from yarl import URL

from chat.tools.client.transport import Failure, GuardedTransport
from chat.tools.problems import UNAUTHORIZED, UNREACHABLE, WRONG_PATH, ToolProblem

SECONDS = 20
LARGEST_ANSWER = 256 * 1024
GRANT_TYPES = ["authorization_code", "refresh_token"]
ENTRA_FIELDS = frozenset({"cloud_instance_name", "tenant_region_scope"})
ENTRA_ISSUER = re.compile(r"(?P<origin>https?://[^/]+)/[^/]+/v2\.0/?")

Grant = dict[str, Any]
"""The client and its endpoints; then the verifier, while a flow is open, or the tokens."""


def _failed(message: str) -> ToolProblem:
    return ToolProblem("oauth_failed", message)


def _given(**parameters: str | None) -> dict[str, str]:
    return {name: value for name, value in parameters.items() if value}


@contextlib.asynccontextmanager
async def _http(session: aiohttp.ClientSession) -> AsyncIterator[httpx2.AsyncClient]:
    try:
        async with asyncio.timeout(SECONDS), GuardedTransport(session, limit=LARGEST_ANSWER).client() as http:
            yield http
    except Failure as failure:
        raise failure.problem from None
    except TimeoutError:
        raise ToolProblem(UNREACHABLE, f"The authorization server was silent for {SECONDS} s.") from None
    except (ValueError, httpx2.InvalidURL):
        raise _failed("The server's OAuth metadata holds an address that is not valid.") from None


async def begin(
    session: aiohttp.ClientSession, *, url: str, challenge: str, redirect_uri: str, state: str, client: Grant
) -> tuple[str, Grant]:
    """Returns where to send the person, and the flow to keep. Registers a client unless one is given."""
    challenged = httpx2.Response(401, headers={b"www-authenticate": challenge.encode()})
    async with _http(session) as http:
        resource = await _resource(http, url, utils.extract_resource_metadata_from_www_auth(challenged))
        server, entra = await _server(http, url, str(resource.authorization_servers[0]) if resource else None)
        wanted = utils.extract_scope_from_www_auth(challenged)
        scope = utils.get_client_metadata_scopes(wanted, resource, server, GRANT_TYPES)
        if client:
            offered = server.token_endpoint_auth_methods_supported or ["client_secret_basic"]
            client = client | {"basic": "client_secret_basic" in offered}
        else:
            client = await _register(http, server, redirect_uri, scope)
    pkce = PKCEParameters.generate()
    flow = client | {
        "issuer": str(server.issuer),
        "names_issuer": bool(server.authorization_response_iss_parameter_supported),
        "token_endpoint": str(server.token_endpoint),
        # Entra ID refuses `resource`: there the scopes name the API, in token requests too.
        "resource": "" if entra else str(resource.resource) if resource else url,
        "token_scope": scope if entra else "",
        "redirect_uri": redirect_uri,
        "verifier": pkce.code_verifier,
    }
    query = {
        "response_type": "code",
        "client_id": flow["client_id"],
        "redirect_uri": redirect_uri,
        "state": state,
        "code_challenge": pkce.code_challenge,
        "code_challenge_method": "S256",
    } | _given(resource=flow["resource"], scope=scope)
    return str(URL(str(server.authorization_endpoint)).update_query(query)), flow


async def finish(session: aiohttp.ClientSession, flow: Grant, *, code: str, issuer: str) -> Grant:
    if (issuer or flow["names_issuer"]) and not utils.issuers_match(issuer, flow["issuer"]):
        raise _failed("The answer came from another authorization server than the one that was asked.")
    form = {"code": code, "redirect_uri": flow["redirect_uri"], "code_verifier": flow["verifier"]}
    return await _tokens(session, flow | {"verifier": ""}, {"grant_type": "authorization_code", **form})


async def refresh(session: aiohttp.ClientSession, grant: Grant) -> Grant:
    form = {"grant_type": "refresh_token", "refresh_token": grant["refresh_token"]}
    return await _tokens(session, grant, form)


async def _tokens(session: aiohttp.ClientSession, grant: Grant, form: dict[str, str]) -> Grant:
    form |= _given(client_id=grant["client_id"], resource=grant["resource"], scope=grant.get("token_scope"))
    basic = None
    if grant["client_secret"] and grant["basic"]:
        basic = httpx2.BasicAuth(quote(grant["client_id"], safe=""), quote(grant["client_secret"], safe=""))
    elif grant["client_secret"]:
        form["client_secret"] = grant["client_secret"]
    async with _http(session) as http:
        request = http.build_request(
            "POST", grant["token_endpoint"], data=form, headers={"accept": "application/json"}
        )
        response = await http.send(request, auth=basic)
    if response.status_code in (400, 401):
        raise ToolProblem(UNAUTHORIZED, "The authorization server refused the grant. Connect again.")
    try:
        token = OAuthToken.model_validate_json(response.content)
    except ValidationError:
        raise _failed(f"The authorization server gave no token (HTTP {response.status_code}).") from None
    life = min(token.expires_in or 0, 10**9)
    return grant | {
        "access_token": token.access_token,
        "refresh_token": token.refresh_token or grant.get("refresh_token", ""),
        # A little early, so that it does not run out between the check and the call.
        "renew_at": time.time() + life - min(life / 5, 60) if life else None,
    }


async def _get(http: httpx2.AsyncClient, address: str) -> httpx2.Response:
    """Fetches metadata. A redirect counts as not found, since many sites redirect every unknown path."""
    try:
        return await http.send(utils.create_oauth_metadata_request(address))
    except Failure as failure:
        if failure.problem.code != WRONG_PATH:
            raise
        return httpx2.Response(404)


async def _resource(
    http: httpx2.AsyncClient, url: str, named: str | None
) -> ProtectedResourceMetadata | None:
    for address in utils.build_protected_resource_metadata_discovery_urls(named, url):
        if found := await utils.handle_protected_resource_response(await _get(http, address)):
            # Otherwise a server could have the person fetch it a token for some other service.
            if not check_resource_allowed(url, str(found.resource)):
                raise _failed(f"The server's OAuth metadata is for {found.resource}. Use that address.")
            return found
    return None


async def _server(http: httpx2.AsyncClient, url: str, issuer: str | None) -> tuple[OAuthMetadata, bool]:
    """Finds the authorization server's metadata, and says whether the server is Microsoft Entra ID."""
    expected = issuer or str(URL(url).origin())
    for address in utils.build_oauth_authorization_server_metadata_discovery_urls(issuer, url):
        response = await _get(http, address)
        _, found = await utils.handle_auth_metadata_response(response)
        if found is None:
            continue
        # Known by its own fields, which also finds it in a national cloud or under a custom domain.
        entra = not ENTRA_FIELDS.isdisjoint(response.json())
        named = str(found.issuer)
        if not (utils.issuers_match(named, expected) or (entra and _is_entra_alias(expected, named))):
            raise _failed("The authorization server's metadata names another issuer.")
        # Some servers, Entra ID among them, support PKCE and do not say so. It is sent either way.
        methods = found.code_challenge_methods_supported
        if methods is not None and "S256" not in methods:
            raise _failed("The authorization server does not offer PKCE with S256.")
        return found, entra
    raise _failed("This server publishes no OAuth metadata. If it needs a token, enter one.")


def _is_entra_alias(asked: str, named: str) -> bool:
    """Whether both are one Entra issuer. Asked by a domain or `common`, it names an id or `{tenantid}`."""
    first, second = (ENTRA_ISSUER.fullmatch(issuer) for issuer in (asked, named))
    return bool(first and second and first["origin"] == second["origin"])


async def _register(
    http: httpx2.AsyncClient, server: OAuthMetadata, redirect_uri: str, scope: str | None
) -> Grant:
    by_hand = f"Register a client there with the redirect address {redirect_uri}, and enter its id."
    if server.registration_endpoint is None:
        raise _failed(f"The authorization server does not let clients register themselves. {by_hand}")
    offered = server.token_endpoint_auth_methods_supported or ["none"]
    method = next((name for name in ("none", "client_secret_post") if name in offered), "client_secret_basic")
    wanted = OAuthClientMetadata.model_validate(
        {
            "client_name": "xsession",
            "redirect_uris": [redirect_uri],
            "grant_types": GRANT_TYPES,
            "token_endpoint_auth_method": method,
            "application_type": "web" if redirect_uri.startswith("https:") else "native",
            "scope": scope,
        }
    )
    response = await http.send(utils.create_client_registration_request(server, wanted, ""))
    try:
        client = await utils.handle_registration_response(response)
    except (OAuthFlowError, OAuthRegistrationError):
        raise _failed(f"Registration was refused (HTTP {response.status_code}). {by_hand}") from None
    return {
        "client_id": client.client_id,
        "client_secret": client.client_secret or "",
        "basic": (client.token_endpoint_auth_method or method) == "client_secret_basic",
    }
