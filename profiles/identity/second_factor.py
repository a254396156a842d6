"""TOTP and recovery codes. `signin.owed_step` keeps a session out until it has given one."""

import base64
import re
import secrets
import time
from urllib.parse import quote, urlencode, urlsplit

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.hotp import HOTP
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, get_random_string

from profiles.audit import log
from profiles.identity.models import SecondFactor
from profiles.sealed import read_secret, store_secret
from profiles.tenants import members
from profiles.tenants.actor import Actor, announce_access_change
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.members import record_everywhere
from profiles.tenants.models import Tenant, User
from profiles.tenants.scopes import Scope
from profiles.tenants.tokens import digest

STEP_SECONDS = 30
RECOVERY_CODES = 10
# 16 of these are 79 bits, so a fast hash is enough. No two of them look alike.
RECOVERY_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
WRONG_CODE = "That code is wrong or has been used. Check your device's clock, and try the next one."


@transaction.atomic
def pending_secret(user: User) -> str:
    """The secret to enrol with. It counts only once `turn_on` has seen a code from it."""
    _require_off(user)
    factor, _ = SecondFactor.objects.select_for_update().get_or_create(user=user)
    if not factor.sealed_secret:
        store_secret(factor, "sealed_secret", base64.b32encode(secrets.token_bytes(20)).decode())
        factor.save()
    return read_secret(factor, "sealed_secret")


def forget_pending(user: User) -> None:
    SecondFactor.objects.filter(user=user, user__second_factor_at=None).delete()


def enrolment_uri(user: User, secret: str) -> str:
    issuer = f"xsession ({urlsplit(settings.XSESSION_PUBLIC_URL).hostname})".replace(":", "")
    query = urlencode({"secret": secret, "issuer": issuer}, quote_via=quote)
    return f"otpauth://totp/{quote(issuer)}:{quote(user.email)}?{query}"


@transaction.atomic
def turn_on(*, user: User, code: str, address: str) -> list[str]:
    """Turns two-step sign-in on, and returns the recovery codes."""
    factor = _locked(user)
    _require_off(user)
    if factor is None or not _spend_totp(factor, _bare(code)):
        raise invalid("code", WRONG_CODE)
    codes = _new_recovery_codes(factor)
    _mark(user, on=True, action="second_factor.turned_on", who=_who(user, address))
    return codes


def verify(*, user: User, code: str, address: str) -> None:
    """Spends a code of either kind."""
    code, who = _bare(code), _who(user, address)
    with transaction.atomic():
        factor = _locked(user)
        if factor and _spend_totp(factor, code):
            return
        if factor and digest(code) in factor.recovery_digests:
            factor.recovery_digests.remove(digest(code))
            factor.save()
            record_everywhere(user, "second_factor.recovery_code_used", who)
            return
        record_everywhere(user, "second_factor.failed", who)
    raise invalid("code", WRONG_CODE)


def recovery_codes_left(user: User) -> int:
    factor = SecondFactor.objects.filter(user=user).first()
    return len(factor.recovery_digests) if factor else 0


def renew_recovery_codes(*, user: User, code: str, address: str) -> list[str]:
    verify(user=user, code=code, address=address)
    with transaction.atomic():
        codes = _new_recovery_codes(SecondFactor.objects.select_for_update().get(user=user))
        record_everywhere(user, "second_factor.recovery_codes_renewed", _who(user, address))
    return codes


def turn_off(*, user: User, code: str, address: str) -> None:
    """Turns it off. Where a tenant requires it, the next page sets it up anew, as for a new phone."""
    verify(user=user, code=code, address=address)
    _remove(user, "second_factor.turned_off", _who(user, address))


def reset(user: User) -> None:
    """Removes a lost factor. Only the operator may: with a set-password link, an admin would hold both."""
    if user.second_factor_at is None:
        raise Refusal("not_found", f"{user.email} has no second factor.")
    _remove(user, "second_factor.reset", log.OPERATOR)


@transaction.atomic
def set_requirement(*, actor: Actor, required: bool) -> None:
    actor.require(Scope.TENANT_WRITE)
    tenant, user = Tenant.objects.select_for_update(no_key=True).get(), actor.principal.user
    if tenant.require_second_factor == required:
        return
    if required and user and user.second_factor_at is None:
        raise invalid("require_second_factor", "Turn on two-step sign-in for your own account first.")
    Tenant.objects.update(require_second_factor=required)
    for member in members.active_members().filter(user__second_factor_at=None):
        announce_access_change(member.id)
    actor.audit("tenant.second_factor_required" if required else "tenant.second_factor_optional", tenant)


@transaction.atomic
def _remove(user: User, action: str, who: log.Who) -> None:
    SecondFactor.objects.filter(user=user).delete()
    _mark(user, on=False, action=action, who=who)


def _mark(user: User, *, on: bool, action: str, who: log.Who) -> None:
    user.second_factor_at = timezone.now() if on else None
    user.save(update_fields=["second_factor_at"])
    for member in members.memberships(user):
        announce_access_change(member.id)
    record_everywhere(user, action, who)


def _locked(user: User) -> SecondFactor | None:
    return SecondFactor.objects.select_for_update().filter(user=user).first()


def _require_off(user: User) -> None:
    if User.objects.filter(pk=user.pk, second_factor_at__isnull=False).exists():
        raise Refusal("already_on", "Two-step sign-in is on already.", status=409)


def _spend_totp(factor: SecondFactor, code: str) -> bool:
    """Takes a TOTP code if it is right. Allows a step of drift each way, and no step twice."""
    if len(code) != 6 or not factor.sealed_secret:
        return False
    generator = HOTP(base64.b32decode(read_secret(factor, "sealed_secret")), 6, SHA1())
    now = int(time.time()) // STEP_SECONDS
    for step in range(max(now - 1, factor.last_step + 1), now + 2):
        if constant_time_compare(generator.generate(step), code):
            factor.last_step = step
            factor.save()
            return True
    return False


def _new_recovery_codes(factor: SecondFactor) -> list[str]:
    codes = [
        "-".join(get_random_string(4, RECOVERY_ALPHABET) for _ in range(4)) for _ in range(RECOVERY_CODES)
    ]
    factor.recovery_digests = [digest(_bare(code)) for code in codes]
    factor.save()
    return codes


def _bare(code: str) -> str:
    """The code without spaces, dashes and case, and with the digits of any script as ASCII."""
    return re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"\W", "", code.lower()))


def _who(user: User, address: str) -> log.Who:
    return log.Who(None, user.email, address)
