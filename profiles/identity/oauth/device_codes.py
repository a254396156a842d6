"""The device flow (RFC 8628): a program shows a code, and a person allows it in a browser."""

import re
import secrets
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as ProtocolToken
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import get_random_string

from profiles.identity.models import DeviceCode
from profiles.identity.oauth import grants
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.resources import resource_path
from profiles.tenants.tokens import digest

POLL_SECONDS = 5
# No vowels, so that a code spells no word.
ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"


@transaction.atomic
def begin(*, client_id: str, scopes: list[str], resources: list[str], page: str) -> dict[str, Any]:
    """Makes a code for a program, and returns the answer to its request."""
    client = _device_client(client_id)
    if set(scopes) - set(client.get_scopes()):
        raise Refusal("invalid_scope", "Ask only for the scopes_supported.")
    if any(resource_path(uri) is None for uri in resources):
        raise Refusal("invalid_target", "That resource is not on this server.")
    now, secret = timezone.now(), secrets.token_urlsafe(32)
    DeviceCode.objects.filter(expires_at__lt=now).delete()
    code = DeviceCode.objects.create(
        digest=digest(secret),
        user_code="-".join(get_random_string(4, ALPHABET) for _ in range(2)),
        client=client,
        scopes=scopes or client.get_default_scopes(),
        resources=resources,
        expires_at=now + grants.CONSENT_LIFETIME,
    )
    return {
        "device_code": secret,
        "user_code": code.user_code,
        "verification_uri": page,
        "verification_uri_complete": f"{page}?code={code.user_code}",
        "expires_in": int(grants.CONSENT_LIFETIME.total_seconds()),
        "interval": POLL_SECONDS,
    }


def find_waiting(typed: str) -> DeviceCode:
    """Finds an unanswered code, in any letter case and with any separator."""
    bare = re.sub(r"[^A-Z0-9]", "", typed.upper())[:20]
    code = _waiting().filter(user_code=f"{bare[:4]}-{bare[4:]}").select_related("client").first()
    if code is None:
        raise Refusal("not_found", "Incorrect code.")
    return code


@transaction.atomic
def answer(*, actor: Actor, code: DeviceCode, scopes: Iterable[str] | None) -> None:
    """Allows the program these scopes or, with None, denies it."""
    grant_id = None if scopes is None else uuid.uuid4()
    if not _waiting().filter(pk=code.pk).update(answered=True, grant_id=grant_id):
        raise Refusal("expired", "This code has expired. Start again on the device.")
    if grant_id:
        grants.consent(actor=actor, grant_id=grant_id.hex, client=code.client, scopes=scopes or ())
        DeviceCode.objects.filter(pk=code.pk).update(user=actor.principal.user)


def poll(*, client_id: str, secret: str, resources: list[str], address: str) -> dict[str, Any]:
    """Returns the token response once the person has allowed it. Until then it refuses, saying why."""
    now = timezone.now()
    found = DeviceCode.objects.filter(digest=digest(secret), client=_device_client(client_id))
    code = found.first()
    if code is None:
        raise Refusal("invalid_grant", "This device code is unknown, or has been used.")
    if code.expires_at <= now:
        raise Refusal("expired_token", "This device code has expired. Ask for a new one.")
    if code.grant_id:
        return _redeem(code, code.grant_id, resources, address)
    if code.answered:
        raise Refusal("access_denied", "The person denied the request.")
    with transaction.atomic():
        in_time = found.exclude(polled_at__gt=now - timedelta(seconds=POLL_SECONDS - 1)).update(polled_at=now)
    if not in_time:
        raise Refusal("slow_down", f"Wait {POLL_SECONDS} s between requests.")
    raise Refusal("authorization_pending", "The person has not answered yet.")


@transaction.atomic
def _redeem(code: DeviceCode, grant_id: uuid.UUID, resources: list[str], address: str) -> dict[str, Any]:
    allowed = {resource_path(uri) for uri in code.resources} or {""}
    asked = {resource_path(uri) for uri in resources}
    if None in asked or ("" not in allowed and asked - allowed):
        raise Refusal("invalid_target", "The device code was not asked for with that resource.")
    if not DeviceCode.objects.filter(pk=code.pk).delete()[0]:
        raise Refusal("invalid_grant", "This device code has been used.")

    def make(kind: str, seconds: int, meant_for: list[str]) -> tuple[ProtocolToken, str]:
        secret, expiry = secrets.token_urlsafe(32), timezone.now() + timedelta(seconds=seconds)
        token = ProtocolToken(type=kind, client=code.client, user=code.user, expires_at=expiry)
        token.set_value(secret)
        token.set_scopes(code.scopes)
        token.set_resources(meant_for)
        token.set_grant_id(grant_id.hex)
        token.save()
        return token, secret

    seconds = settings.IDP_OIDC_ACCESS_TOKEN_EXPIRES_IN
    access, secret = make(ProtocolToken.Type.ACCESS_TOKEN, seconds, resources or code.resources)
    response = {"access_token": secret, "token_type": "Bearer", "expires_in": seconds}
    if Client.GrantType.REFRESH_TOKEN in code.client.get_grant_types():
        seconds = settings.IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN
        _, secret = make(ProtocolToken.Type.REFRESH_TOKEN, seconds, code.resources)
        response |= {"refresh_token": secret, "refresh_expires_in": seconds}
    scopes = grants.adopt(access, grant_type=Client.GrantType.DEVICE_CODE.value, address=address)
    return response | {"scope": " ".join(scopes)}


def _waiting() -> QuerySet[DeviceCode]:
    return DeviceCode.objects.filter(answered=False, expires_at__gt=timezone.now())


def _device_client(client_id: str) -> Client:
    client = Client.objects.filter(pk=client_id, type=Client.Type.PUBLIC).first()
    if client is None:
        raise Refusal("invalid_client", "No app without a secret has this client_id.", status=401)
    if Client.GrantType.DEVICE_CODE not in client.get_grant_types():
        raise Refusal("unauthorized_client", "This app did not register for the device grant.")
    return client
