"""Lets pages of the origins that the operator lists call `/v1`. It takes no cookie, so none is allowed."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers

from profiles.tenants.errors import forbidden

PREFLIGHT_SECONDS = 3600


def is_preflight(request: HttpRequest) -> bool:
    return request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers


def preflight(request: HttpRequest) -> HttpResponse:
    """Allows whichever headers are asked for: each SDK sends some of its own."""
    if not _is_listed(request):
        raise forbidden("Pages of this origin may not call the gateway. See XSESSION_GATEWAY_ORIGINS.")
    headers = {
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
        "Access-Control-Max-Age": PREFLIGHT_SECONDS,
    }
    return HttpResponse(status=204, headers=headers)


def add_headers(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    patch_vary_headers(response, ["Origin"])
    if _is_listed(request):
        response["Access-Control-Allow-Origin"] = request.headers["Origin"]
        response["Access-Control-Expose-Headers"] = "*"
    return response


def _is_listed(request: HttpRequest) -> bool:
    origin = request.headers.get("Origin", "").lower()
    return bool(origin and {origin, "*"} & settings.XSESSION_GATEWAY_ORIGINS)
