"""The pages behind one-time links: first-run setup, invitations and setting a password."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from profiles.tenants import accounts, invitations, passwords, signin
from profiles.tenants.errors import Refusal
from profiles.tenants.models import User
from xsession.portal.forms import JoinForm, PasswordForm, SetupForm

LinkView = Callable[[HttpRequest, str], HttpResponse]


def explains_refusal(view: LinkView) -> LinkView:
    @wraps(view)
    def wrapper(request: HttpRequest, token: str) -> HttpResponse:
        try:
            return view(request, token)
        except Refusal as refusal:
            return render(request, "portal/bad_link.html", {"reason": refusal.message}, status=refusal.status)

    return wrapper


@explains_refusal
def setup(request: HttpRequest, token: str) -> HttpResponse:
    accounts.check_setup_token(token)

    def complete(data: dict[str, Any]) -> User:
        return accounts.complete_setup(
            token=token,
            email=data["email"],
            name=data["name"],
            password=data["password"],
            tenant_name=data["tenant"],
            address=signin.client_address(request),
        )

    return _form_then_sign_in(request, SetupForm, complete, "portal/setup.html")


@explains_refusal
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invited = invitations.find_invitation(token)
    address = signin.client_address(request)
    user = accounts.find_user(invited.email)

    def join(data: dict[str, Any]) -> User | None:
        name, password = data["name"], data["password"]
        return invitations.join_as_new_user(token=token, name=name, password=password, address=address).user

    if user is None:
        return _form_then_sign_in(request, JoinForm, join, "portal/invitation.html", invitation=invited)
    if request.user == user and request.method == "POST":
        signin.require_own_proof(request.session)
        member = invitations.join_as_signed_in(token=token, user=user, address=address)
        signin.switch_tenant(request=request, user=user, tenant=str(member.tenant_id))
        return redirect("home")
    return render(request, "portal/invitation.html", {"invitation": invited, "invitee": user})


@explains_refusal
def set_password(request: HttpRequest, token: str) -> HttpResponse:
    email = passwords.user_for_password_link(token).email

    def save(data: dict[str, Any]) -> User:
        address = signin.client_address(request)
        return passwords.set_password_by_link(token=token, password=data["password"], address=address)

    return _form_then_sign_in(request, PasswordForm, save, "portal/set_password.html", email=email)


def _form_then_sign_in(
    request: HttpRequest,
    form_class: type[PasswordForm],
    save: Callable[[dict[str, Any]], User | None],
    template: str,
    **context: object,
) -> HttpResponse:
    form = form_class(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = save(form.cleaned_data)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            auth.login(request, user)
            return redirect("home")
    return render(request, template, {"form": form, **context})
