"""What the sign-in and consent pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from profiles.tenants.errors import Refusal
from profiles.tenants.signin import require_password_sign_in

View = Callable[..., HttpResponse]


def problem(request: HttpRequest, reason: str, *, status: int = 400) -> HttpResponse:
    return render(request, "identity/problem.html", {"reason": reason}, status=status)


def shows_refusal(view: View) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except Refusal as refusal:
            return problem(request, refusal.message, status=refusal.status)

    return wrapper


def next_page(request: HttpRequest) -> str:
    page = request.GET.get("next", "")
    ours = page.startswith("/") and page.isprintable() and url_has_allowed_host_and_scheme(page, None)
    return page if ours else "/"


def forms_may_leave(response: HttpResponse) -> HttpResponse:
    """Drops the page's `form-action` policy, which browsers apply to another site's redirects too."""
    response.forms_may_leave = True  # type: ignore[attr-defined]
    return response


def password_change(view: View) -> View:
    """Opens the view only to someone who has a password, and did not come by a provider."""

    @shows_refusal
    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponse:
        require_password_sign_in(request.session)
        if request.user.is_authenticated and not request.user.has_usable_password():
            raise Refusal(
                "no_password", "You have no password yet. Ask an admin for a link that sets one.", status=200
            )
        return view(request)

    return wrapper
