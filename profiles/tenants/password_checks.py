"""Checking a password that someone typed, within the limits on guessing. Each failure is audited."""

from typing import Any

from allauth.account import forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from profiles.audit import log
from profiles.tenants import attempts, members, passwords, sponsors
from profiles.tenants.client_address import address_to_limit, client_address
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.models import User

KNOWN_BROWSER_COOKIE = "xsession_browser"
WRONG_FROM_ONE_ADDRESS = [(10, attempts.MINUTE)]
TOO_MANY = "Too many failed sign-in attempts. Try again in five minutes."


def authenticate(request: HttpRequest, *, email: str, password: str) -> User:
    """Returns the account that the address and the password open, or refuses."""
    email = email.strip().lower()
    accounts = passwords.accounts_to_try(email)
    for_email, mark = f"passwords for {email}", request.COOKIES.get(KNOWN_BROWSER_COOKIE, "")
    for known in [user for user in accounts if constant_time_compare(mark, _browser_mark(user))]:
        accounts.remove(known)
        # Its tries count for the address too, but only its own can stop it.
        own = {f"known browser {known.id}": attempts.WRONG_PASSWORDS, for_email: []}
        try:
            return _try_accounts(request, [known], password, own)
        except Refusal:
            if not accounts:
                raise
    counters = {for_email: attempts.WRONG_PASSWORDS}
    if address := address_to_limit(request):
        counters[f"passwords from {address}"] = WRONG_FROM_ONE_ADDRESS
    return _try_accounts(request, accounts, password, counters)


def confirm_password(request: HttpRequest, user: User, password: str) -> None:
    """Refuses unless it is the password of the person who is signed in."""
    counters = {f"own password {user.id}": attempts.WRONG_PASSWORDS}
    with attempts.guess(counters, message="Too many wrong tries. Wait five minutes."):
        if not user.check_password(password):
            _record_failure(request, user, "member.password_check_failed")
            raise invalid("password", "That is not your password.")


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    """Marks a browser that has given the password, so that other people's guesses do not lock it out."""
    response.set_cookie(
        KNOWN_BROWSER_COOKIE,
        _browser_mark(user),
        max_age=365 * attempts.DAY,
        path="/accounts/login/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User:
        try:
            return authenticate(request, email=credentials["email"], password=credentials["password"])
        except Refusal as refusal:
            raise ValidationError(refusal.message) from None

    def post_login(self, request: HttpRequest, user: User, **kwargs: Any) -> HttpResponse:
        return remember_browser(super().post_login(request, user, **kwargs), user)


class ChangePasswordForm(forms.ChangePasswordForm):  # type: ignore[misc]
    def clean_oldpassword(self) -> str:
        password: str = self.cleaned_data["oldpassword"]
        try:
            confirm_password(context.request, self.user, password)
        except Refusal as refusal:
            raise ValidationError(refusal.message) from None
        return password


def _try_accounts(
    request: HttpRequest, accounts: list[User], password: str, counters: attempts.Counters
) -> User:
    with attempts.guess(counters, message=TOO_MANY):
        for user in accounts:
            if user.check_password(password):
                return user
        if not accounts:
            make_password(password)  # so that an unknown address takes as long
        notice = ""
        for user in accounts:
            _record_failure(request, user, "member.sign_in_failed")
            notice = notice or sponsors.notice_for_replaced_password(user, password)
        raise Refusal("wrong_password", notice or "The email address or the password is not correct.")


def _browser_mark(user: User) -> str:
    return salted_hmac("xsession.known-browser", user.password, algorithm="sha256").hexdigest()


def _record_failure(request: HttpRequest, user: User, action: str) -> None:
    members.record_everywhere(user, action, log.Who(None, user.email, client_address(request)))
