"""The OAuth endpoints that programs call: allauth's, with every token tied to a grant."""

import base64
import json
from collections.abc import Callable
from functools import wraps
from urllib.parse import unquote

from allauth.idp.oidc import views as allauth_views
from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as ProtocolToken
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from oauthlib.oauth2 import OAuth2Error

from profiles.identity.oauth import clients, device_codes, grants
from profiles.strict_input import parse_json
from profiles.tenants import attempts
from profiles.tenants.client_address import address_to_limit, client_address
from profiles.tenants.errors import Refusal

Endpoint = Callable[[HttpRequest], HttpResponse]

MAX_BODY_BYTES = 64 * 1024
NO_STORE = {"Cache-Control": "no-store"}
OPEN_REQUESTS = [(60, attempts.MINUTE)]


def endpoint(view: Endpoint) -> Endpoint:
    """Gives every failure the shape of RFC 6749."""

    @require_POST
    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponse:
        try:
            if len(request.body) > MAX_BODY_BYTES:
                raise Refusal("invalid_request", "The body is larger than 64 KiB.", status=413)
            if "\0" in "".join(request.POST.dict().values()):
                raise ValueError
            return view(request)
        except Refusal as refusal:
            code, text, status = refusal.code, refusal.message, refusal.status
        except OAuth2Error as error:
            code, text, status = error.error, error.description, error.status_code
        except ValidationError as error:
            code, text, status = "invalid_target", error.messages[0], 400
        except (ValueError, RecursionError):
            code, text, status = "invalid_request", "The request is not well-formed.", 400
        return JsonResponse({"error": code, "error_description": text}, status=status)

    return wrapper


@endpoint
def register(request: HttpRequest) -> HttpResponse:
    _limit(request)
    return JsonResponse(clients.register(parse_json(request.body)), status=201)


@endpoint
def device_code(request: HttpRequest) -> HttpResponse:
    _limit(request)
    if not request.POST.get("client_id"):
        raise Refusal("invalid_request", "Send client_id in a form body.")
    answer = device_codes.begin(
        client_id=request.POST["client_id"],
        scopes=request.POST.get("scope", "").split(),
        resources=request.POST.getlist("resource"),
        page=settings.XSESSION_PUBLIC_URL + reverse("oauth-device"),
    )
    return JsonResponse(answer, headers=NO_STORE)


@endpoint
def token(request: HttpRequest) -> HttpResponse:
    grant_type = request.POST.get("grant_type", "")
    if grant_type not in (*clients.APP_GRANT_TYPES, "client_credentials"):
        raise Refusal("unsupported_grant_type", "Send a form body with one of the grant_types_supported.")
    if grant_type != Client.GrantType.DEVICE_CODE:
        return _token_from_allauth(request, grant_type)
    answer = device_codes.poll(
        client_id=_client_credentials(request)[0],
        secret=request.POST.get("device_code", ""),
        resources=request.POST.getlist("resource"),
        address=client_address(request),
    )
    return JsonResponse(answer, headers=NO_STORE)


@endpoint
def revoke(request: HttpRequest) -> HttpResponse:
    if not request.POST.get("token"):
        raise Refusal("invalid_request", "Send token in a form body.")
    client_id, secret = _client_credentials(request)
    client = clients.authenticate(client_id=client_id, secret=secret)
    grants.revoke_by_client(
        client_id=client.id, secret=request.POST["token"], address=client_address(request)
    )
    return HttpResponse(headers=NO_STORE)


@transaction.atomic
def _token_from_allauth(request: HttpRequest, grant_type: str) -> HttpResponse:
    address = client_address(request)
    if grant_type == "refresh_token":
        _prepare_refresh(request)
    response: HttpResponse = allauth_views.token(request)
    if response.status_code == 200:
        answer = json.loads(response.content)
        issued = ProtocolToken.objects.lookup(ProtocolToken.Type.ACCESS_TOKEN, answer["access_token"])
        scopes = grants.adopt(issued, grant_type=grant_type, address=address)
        response.content = json.dumps(answer | {"scope": " ".join(scopes)})
    elif (
        code := ProtocolToken.objects.by_value(request.POST.get("code", "")).filter(data__reused=True).first()
    ):
        grants.end_by_protocol(code.get_grant_id(), reason="Its code was used twice.", address=address)
    return response


def _client_credentials(request: HttpRequest) -> tuple[str, str]:
    """The client's id and secret, from the form or else from a Basic header."""
    client_id, secret = request.POST.get("client_id", ""), request.POST.get("client_secret", "")
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        name, _, password = (unquote(part) for part in base64.b64decode(encoded).decode().partition(":"))
        if "\0" in name:
            raise ValueError
        # A header for someone else is meant for a proxy in front.
        if client_id in ("", name):
            return name, secret or password
    return client_id, secret


def _prepare_refresh(request: HttpRequest) -> None:
    """Locks the refresh token, so that it is spent once. Clients repeat the scopes that they first asked
    for, so those that the person left out are dropped and not refused."""
    held = ProtocolToken.objects.select_for_update().lookup(
        ProtocolToken.Type.REFRESH_TOKEN, request.POST.get("refresh_token", "")
    )
    asked = request.POST.get("scope", "").split()
    if held and (kept := [scope for scope in asked if scope in held.get_scopes()]):
        form = request.POST.copy()
        form["scope"] = " ".join(kept)
        request.POST = form  # type: ignore[assignment]


def _limit(request: HttpRequest) -> None:
    """Bounds the rows that a caller with no credentials can make."""
    try:
        attempts.count({f"open OAuth from {address_to_limit(request)}": OPEN_REQUESTS}, message="")
    except Refusal:
        raise Refusal("temporarily_unavailable", "Too many requests. Wait a minute.", status=429) from None
