from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.utils.module_loading import import_string
from django.views.decorators.csrf import csrf_exempt

from xsession.identity import sso, two_step
from xsession.identity.pages import View

ANY_ORIGIN = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, MCP-Protocol-Version",
}


def on_first_use(name: str) -> View:
    """Imports the view when it is first called, so that a server with no OAuth never loads oauthlib."""

    def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response: HttpResponse = import_string(f"xsession.identity.{name}")(request, **kwargs)
        return response

    return view


def for_programs(name: str) -> View:
    """Lets a page on any site call the view, which must read no cookie."""
    inner = on_first_use(name)

    @csrf_exempt
    def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response = HttpResponse(status=204) if request.method == "OPTIONS" else inner(request, **kwargs)
        for header, value in ANY_ORIGIN.items():
            response[header] = value
        return response

    return view


urlpatterns = [
    path("accounts/two-step/", two_step.manage, name="two-step"),
    path("accounts/two-step/setup/", two_step.setup, name="two-step-setup"),
    path("accounts/two-step/code/", two_step.code, name="two-step-code"),
    path("accounts/sso/", sso.choose, name="sso"),
    path("accounts/sso/link/", sso.link, name="sso-link"),
    path("sso/<str:team>/", sso.start, name="sso-start"),
    path("sso/<str:team>/callback/", sso.callback, name="sso-callback"),
    re_path(r"^oauth/authorize/?$", on_first_use("consent.authorize"), name="oauth-authorize"),
    re_path(r"^oauth/device/?$", on_first_use("consent.device"), name="oauth-device"),
    re_path(r"^oauth/api/token/?$", for_programs("endpoints.token"), name="oauth-token"),
    re_path(r"^oauth/api/revoke/?$", for_programs("endpoints.revoke"), name="oauth-revoke"),
    re_path(r"^oauth/api/register/?$", for_programs("endpoints.register"), name="oauth-register"),
    re_path(r"^oauth/api/device/?$", for_programs("endpoints.device_code"), name="oauth-device-code"),
    re_path(
        r"^\.well-known/oauth-authorization-server/?$",
        for_programs("discovery.authorization_server"),
        name="oauth-metadata",
    ),
    re_path(
        r"^\.well-known/oauth-protected-resource(?P<path>.*)$",
        for_programs("discovery.protected_resource"),
        name="resource-metadata",
    ),
]
