"""The pages behind one-time links: first-run setup, invitations and setting a password."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from chat import runtime
from profiles.tenants import accounts, forgotten_passwords, invitations, password_links, signin
from profiles.tenants.client_address import address_to_limit, client_address
from profiles.tenants.errors import Refusal
from profiles.tenants.models import User
from profiles.tenants.password_checks import remember_browser
from xsession.portal.forms import ForgottenPasswordForm, JoinForm, PasswordForm, SetupForm

logger = logging.getLogger(__name__)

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
            address=client_address(request),
        )

    return _form_then_sign_in(request, SetupForm, complete, "portal/setup.html")


@explains_refusal
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invited = invitations.find_invitation(token)
    address = client_address(request)
    if signin.needs_sso(invited.tenant, invited.role):
        return render(request, "portal/invitation.html", {"invitation": invited, "by_sso": True})

    def join(data: dict[str, Any]) -> User:
        name, password = data["name"], data["password"]
        member = invitations.join_as_new_user(token=token, name=name, password=password, address=address)
        return cast(User, member.user)

    taken = accounts.has_account(invited.email)
    if not taken or "separate" in request.GET:
        template = "portal/invitation.html"
        return _form_then_sign_in(request, JoinForm, join, template, invitation=invited, separate=taken)
    user = _signed_in_as(request, invited.email)
    if user and request.method == "POST":
        signin.require_password_sign_in(request.session)
        invitations.join_as_signed_in(token=token, user=user, address=address)
        return _enter(request, user, str(invited.tenant_id))
    return render(request, "portal/invitation.html", {"invitation": invited, "invitee": user})


@explains_refusal
def set_password(request: HttpRequest, token: str) -> HttpResponse:
    link, address = password_links.find_link(token), client_address(request)
    user = _signed_in_as(request, link.user.email) if link.joining else None
    if user and request.method == "POST" and "password" not in request.POST:
        signin.require_password_sign_in(request.session)
        member = password_links.join_as_signed_in(token=token, user=user, address=address)
        return _enter(request, user, str(member.tenant_id))

    def save(data: dict[str, Any]) -> User:
        return password_links.set_password_by_link(token=token, password=data["password"], address=address)

    enter = str(link.opens[0].tenant_id) if link.opens else ""
    template = "portal/set_password.html"
    return _form_then_sign_in(request, PasswordForm, save, template, enter, link=link, invitee=user)


def forgotten_password(request: HttpRequest) -> HttpResponse:
    """Mails a set-password link. Neither the page nor its speed says whether the address has an account."""
    if not settings.XSESSION_MAIL_ENABLED:
        raise Http404
    form = ForgottenPasswordForm(request.POST if request.method == "POST" else None)
    sent_to, status = "", 200
    if form.is_valid():
        email = form.cleaned_data["email"].lower()
        try:
            forgotten_passwords.count_request(email=email, caller=address_to_limit(request))
        except Refusal as refusal:
            form.add_error(None, refusal.message)
            status = refusal.status
        else:
            runtime.submit(_mail_links(email, client_address(request)))
            sent_to = email
    return render(
        request, "account/password_forgotten.html", {"form": form, "sent_to": sent_to}, status=status
    )


async def _mail_links(email: str, address: str) -> None:
    try:
        await runtime.in_background(forgotten_passwords.mail_links, email=email, address=address)
    except Exception:
        logger.exception("Could not queue the mail for a forgotten password")


def _signed_in_as(request: HttpRequest, email: str) -> User | None:
    """The browser's account, if it has this address and owes no code."""
    user = request.user
    if isinstance(user, User) and user.email == email and not signin.owed_step(user, request.session, []):
        return user
    return None


def _enter(request: HttpRequest, user: User, tenant: str) -> HttpResponse:
    """Opens the tenant or, if it requires single sign-on, the page that says so."""
    if tenant in (str(each.id) for each in signin.closed_to_password(user, request.session)):
        return redirect(f"/?tenant={tenant}")
    signin.switch_tenant(request=request, user=user, tenant=tenant)
    return redirect("home")


def _form_then_sign_in(
    request: HttpRequest,
    form_class: type[PasswordForm],
    save: Callable[[dict[str, Any]], User],
    template: str,
    enter: str = "",
    **context: object,
) -> HttpResponse:
    """Shows the form and, once it is saved, signs the browser in: to the tenant `enter`, if one is given."""
    form = form_class(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            user = save(form.cleaned_data)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            auth.login(request, user)
            return remember_browser(_enter(request, user, enter) if enter else redirect("home"), user)
    return render(request, template, {"form": form, **context})
