"""Leads a session that owes a second factor to the page for it. `identify` gives it no actor anyway."""

from collections.abc import Callable

from django.contrib import auth
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from profiles.tenants import signin
from profiles.tenants.actor import actor_of
from profiles.tenants.models import User
from profiles.tenants.resources import resource_at

Handler = Callable[[HttpRequest], HttpResponse]

# None of these acts for the session's user.
OPEN = ("/accounts/logout/", "/password/", "/healthz", "/.well-known/", "/oauth/api/", "/favicon.ico")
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
        return get_response(request)

    return middleware
