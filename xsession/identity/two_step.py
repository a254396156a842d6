"""The pages for the second factor."""

from collections.abc import Callable
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render

from profiles.identity import second_factor
from profiles.tenants import attempts, members, signin
from profiles.tenants.client_address import client_address
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.models import User
from profiles.tenants.password_checks import confirm_password
from xsession.identity.pages import next_page, shows_refusal

WRONG_CODES = [(5, 5 * attempts.MINUTE), (30, attempts.DAY)]
TOO_MANY = "Too many wrong tries. Wait five minutes; after 30 in a day, until tomorrow."


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=60,
        widget=forms.TextInput(
            {
                "autocomplete": "one-time-code",
                "autocapitalize": "none",
                "spellcheck": "false",
                "autofocus": True,
            }
        ),
    )


class SetupForm(forms.Form):
    code = forms.CharField(
        label="Code from the app",
        max_length=60,
        widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"}),
    )
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


@login_required
def code(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if signin.owed_step(user, request.session, []) != "code":
        return HttpResponseRedirect(next_page(request))

    def check(data: dict[str, Any]) -> HttpResponse:
        second_factor.verify(user=user, code=data["code"], address=client_address(request))
        signin.pass_second_factor(request, user)
        return HttpResponseRedirect(next_page(request))

    form = CodeForm(request.POST or None)
    return _attempt(request, form, check) or render(request, "identity/code.html", {"form": form})


@login_required
@shows_refusal
def setup(request: HttpRequest) -> HttpResponse:
    import segno

    user = cast(User, request.user)
    if user.second_factor_at:
        return redirect("two-step")
    form = SetupForm(request.POST or None)
    if not user.has_usable_password():
        # One tenant's provider must not be able to lock its member out of another tenant.
        if len(members.memberships(user)) > 1:
            raise forbidden(
                "This account is in several teams, so it needs a password first. Ask the operator."
            )
        del form.fields["password"]
    if not request.session.get("enrolling"):
        # Another browser may have seen the secret that is waiting.
        second_factor.forget_pending(user)
        request.session["enrolling"] = True

    def turn_on(data: dict[str, Any]) -> HttpResponse:
        if "password" in data:
            confirm_password(request, user, data["password"])
        codes = second_factor.turn_on(user=user, code=data["code"], address=client_address(request))
        del request.session["enrolling"]
        signin.pass_second_factor(request, user)
        return _show_codes(request, codes)

    if response := _attempt(request, form, turn_on):
        return response
    secret = second_factor.pending_secret(user)
    picture = segno.make(second_factor.enrolment_uri(user, secret))
    context = {
        "form": form,
        "secret": " ".join(secret[start : start + 4] for start in range(0, len(secret), 4)),
        "picture": picture.svg_data_uri(scale=4, light="white"),
        "required": signin.owed_step(user, request.session, signin.reachable(user, request.session)),
    }
    return render(request, "identity/setup.html", context)


@login_required
def manage(request: HttpRequest) -> HttpResponse:
    user, address = cast(User, request.user), client_address(request)
    if user.second_factor_at is None:
        return redirect("two-step-setup")

    def change(data: dict[str, Any]) -> HttpResponse:
        if request.POST.get("action") != "off":
            codes = second_factor.renew_recovery_codes(user=user, code=data["code"], address=address)
            return _show_codes(request, codes)
        second_factor.turn_off(user=user, code=data["code"], address=address)
        signin.pass_second_factor(request, user)
        messages.info(request, "Two-step sign-in is off.")
        return redirect("home")

    form = CodeForm(request.POST or None)
    context = {"form": form, "left": second_factor.recovery_codes_left(user)}
    return _attempt(request, form, change) or render(request, "identity/two_step.html", context)


def _attempt(
    request: HttpRequest, form: forms.Form, act: Callable[[dict[str, Any]], HttpResponse]
) -> HttpResponse | None:
    """Runs `act` within the person's limit on wrong codes. Returns None to show the form again."""
    if not form.is_valid():
        return None
    try:
        with attempts.guess({f"codes of {request.user.pk}": WRONG_CODES}, message=TOO_MANY):
            return act(form.cleaned_data)
    except Refusal as refusal:
        named = cast(dict[str, Any], refusal.extra.get("fields", {}))
        form.add_error(next(iter(named), None), refusal.message)
        return None


def _show_codes(request: HttpRequest, codes: list[str]) -> HttpResponse:
    return render(request, "identity/recovery_codes.html", {"codes": codes, "next": next_page(request)})
