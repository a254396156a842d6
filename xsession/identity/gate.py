"""Leads a session that owes a second factor or single sign-on to its page. It has no actor anyway."""

from collections.abc import Callable

from django.contrib import auth
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from profiles.tenants import signin
from profiles.tenants.actor import actor_of
from profiles.tenants.models import User
from profiles.tenants.resources import resource_at

Handler = Callable[[HttpRequest], HttpResponse]

# None of these acts for the session's user.
OPEN = ("/accounts/logout/", "/password/", "/healthz", "/.well-known/", "/oauth/api/", "/favicon.ico")
# These refuse for reasons of their own.
SIGN_IN = ("/accounts/", "/sso/", "/invite/")
PAGES = {"code": "/accounts/two-step/code/", "enrol": "/accounts/two-step/setup/"}


def second_factor_gate(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        path = request.path_info
        if actor_of(request) or resource_at(path) or path.startswith(OPEN):
            return get_response(request)
        if isinstance(user := request.user, User):
            step = signin.owed_step(user, request.session, signin.reachable(user, request.session))
            if step == "sign_in":
                auth.logout(request)
            elif step and path != PAGES[step]:
                return redirect_to_login(request.get_full_path(), PAGES[step])
        response = get_response(request)
        if response.status_code == 403 and request.method == "GET" and not path.startswith(SIGN_IN):
            return _sso_page(request) or response
        return response

    return middleware


def _sso_page(request: HttpRequest) -> HttpResponse | None:
    """Offers the way into the person's tenants that require single sign-on, if they have any."""
    user = request.user
    if not isinstance(user, User) or not (tenants := signin.closed_to_password(user, request.session)):
        return None
    named = [tenant for tenant in tenants if str(tenant.id) == request.GET.get("tenant")]
    context = {
        "tenants": named or tenants,
        "next": request.get_full_path(),
        "has_other_teams": bool(signin.reachable(user, request.session)),
    }
    return render(request, "identity/sso_required.html", context, status=403)
