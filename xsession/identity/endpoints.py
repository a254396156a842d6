"""The OAuth endpoints that programs call: allauth's, with every token tied to a grant."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.core import ratelimit
from allauth.idp.oidc import views as allauth_views
from allauth.idp.oidc.internal.oauthlib.request_validator import OAuthLibRequestValidator
from allauth.idp.oidc.internal.oauthlib.utils import convert_response, extract_params, get_validator_context
from allauth.idp.oidc.models import Token as ProtocolToken
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST
from oauthlib.oauth2 import OAuth2Error, RevocationEndpoint

from profiles.identity.oauth import clients, grants
from profiles.strict_input import parse_json
from profiles.tenants.errors import Refusal
from profiles.tenants.signin import client_address

Endpoint = Callable[[HttpRequest], HttpResponse]

MAX_BODY_BYTES = 64 * 1024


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
    response: HttpResponse = allauth_views.device_code(request)
    return response


@endpoint
@transaction.atomic
def token(request: HttpRequest) -> HttpResponse:
    grant_type, address = request.POST.get("grant_type", ""), client_address(request)
    if grant_type not in (*clients.APP_GRANT_TYPES, "client_credentials"):
        raise Refusal("unsupported_grant_type", "Send a form body with one of the grant_types_supported.")
    if grant_type == "refresh_token":
        _prepare_refresh(request)
    response: HttpResponse = allauth_views.token(request)
    context = get_validator_context()
    if response.status_code == 200:
        scopes = grants.adopt(context.issued_access_token, grant_type=grant_type, address=address)
        response.content = json.dumps(json.loads(response.content) | {"scope": " ".join(scopes)})
    elif context.grant_id and _code_was_reused(request):
        grants.end_by_protocol(context.grant_id, reason="Its code was used twice.", address=address)
    return response


@endpoint
def revoke(request: HttpRequest) -> HttpResponse:
    class Validator(OAuthLibRequestValidator):  # type: ignore[misc]
        def revoke_token(
            self, token: str, token_type_hint: str, call: Any, *args: Any, **kwargs: Any
        ) -> None:
            grants.revoke_by_client(client_id=call.client.id, secret=token, address=client_address(request))

    answer = RevocationEndpoint(Validator()).create_revocation_response(*extract_params(request))
    response: HttpResponse = convert_response(*answer)
    return response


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


def _code_was_reused(request: HttpRequest) -> bool:
    return bool(
        ProtocolToken.objects.by_value(request.POST.get("code", "")).filter(data__reused=True).exists()
    )


def _limit(request: HttpRequest) -> None:
    if not ratelimit.consume(request, action="oauth_open"):
        raise Refusal("temporarily_unavailable", "Too many requests. Wait a minute.", status=429)
