"""The signed-in pages. Each is the same shell, which then works through the REST API."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe
from django.views.defaults import permission_denied

from profiles.tenants import accounts, signin, sponsors
from profiles.tenants.actor import actor_of
from profiles.tenants.errors import Refusal
from profiles.tenants.models import User
from profiles.tenants.operators import operator_of
from profiles.tenants.suspension import Suspended, is_from_suspended

RESETS_TOLD = "resets_told"


@require_safe
@login_required
@ensure_csrf_cookie
def shell(request: HttpRequest, id: object = None) -> HttpResponse:
    """Serves the empty page. The API decides who may read the thing that `id` names."""
    actor = actor_of(request)
    if actor is None and not request.GET and operator_of(request):
        return redirect("operator:tenants")
    if is_from_suspended(request):
        return suspended(request)
    if actor is None:
        return render(request, "portal/no_membership.html", status=403)
    boot = {
        "tenant": actor.tenant_id,
        "chat": settings.XSESSION_CHAT_ENABLED,
        "mail": settings.XSESSION_MAIL_ENABLED,
        "mark": static("portal/mark.svg"),
        "mathsStyles": static("portal/dist/maths.css"),
        "csrfCookie": settings.CSRF_COOKIE_NAME,
        "news": " ".join(str(message) for message in messages.get_messages(request)),
        "operatorPages": reverse("operator:tenants") if operator_of(request) else "",
        "urls": {
            "signIn": reverse("account_login"),
            "signOut": reverse("account_logout"),
            "changePassword": reverse("account_change_password"),
            "switchTenant": reverse("switch-tenant"),
            "admin": reverse("admin:index"),
            "apiDocs": "/api/v1/docs/",
            "scim": settings.XSESSION_PUBLIC_URL + reverse("scim"),
        },
    }
    notices = []
    if not request.session.get(RESETS_TOLD):
        # Once in each sign-in, so that whoever used the link cannot dismiss it for the account's owner.
        request.session[RESETS_TOLD] = True
        notices = sponsors.reset_notices(cast(User, request.user))
    return render(request, "portal/shell.html", {"boot": boot, "notices": notices})


def suspended(request: HttpRequest) -> HttpResponse:
    others = signin.reachable(cast(User, request.user), request.session)
    return render(request, "portal/suspended.html", {"has_other_teams": bool(others)}, status=403)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return suspended(request) if is_from_suspended(request) else permission_denied(request, exception)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated and accounts.needs_setup():
        return render(request, "portal/needs_setup.html")
    if settings.XSESSION_CHAT_ENABLED:
        return shell(request)
    return redirect(reverse("settings-members", query=request.GET))


def chat_page(request: HttpRequest, id: object = None) -> HttpResponse:
    if not settings.XSESSION_CHAT_ENABLED:
        raise Http404
    return shell(request)


@require_POST
@login_required
def switch_tenant(request: HttpRequest) -> HttpResponse:
    try:
        signin.switch_tenant(
            request=request, user=cast(User, request.user), tenant=request.POST.get("tenant", "")
        )
    except Suspended:
        return suspended(request)
    except Refusal:
        raise Http404 from None
    return redirect("home")
