"""Pages for code that must not run in the portal's. They hold no data, and get an origin of their own."""

import json
import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

SOURCE = re.compile(
    r"(https?|wss?)://(\*\.)?([a-z0-9-]+\.)*[a-z0-9-]+(:(\d{1,5}|\*))?(/[\w./~%-]*)?",
    re.IGNORECASE | re.ASCII,
)
MOST_SOURCES = 30
NONE = "'none'"
# Without allow-same-origin, the page reaches no cookie, no storage and no other page's DOM.
COMMON = "sandbox allow-scripts allow-forms; default-src 'none'; form-action 'none'; frame-ancestors 'self'"


@require_safe
@xframe_options_sameorigin
def app_sandbox(request: HttpRequest) -> HttpResponse:
    """The MCP Apps sandbox proxy. `csp` is what the app's resource declares, and it gets nothing else."""
    try:
        declared = dict(json.loads(request.GET.get("csp", "{}")))
    except (ValueError, TypeError, RecursionError):
        declared = {}

    def sources(name: str, otherwise: str = "") -> str:
        listed = declared[name][:MOST_SOURCES] if isinstance(declared.get(name), list) else []
        valid = (each for each in map(str, listed) if SOURCE.fullmatch(each))
        return " ".join(each for each in valid if not _is_ours(each)) or otherwise

    files = sources("resourceDomains")
    response = render(request, "portal/app_sandbox.html")
    response["Content-Security-Policy"] = (
        f"{COMMON}; script-src 'unsafe-inline' {files}; style-src 'unsafe-inline' {files}; "
        f"img-src data: blob: {files}; font-src data: {files}; media-src data: blob: {files}; "
        f"connect-src {sources('connectDomains', NONE)}; frame-src {sources('frameDomains', NONE)}; "
        f"base-uri {sources('baseUriDomains', NONE)}"
    )
    return response


def _is_ours(source: str) -> bool:
    return source.lower().split("/")[2] == settings.XSESSION_PUBLIC_URL.split("/")[2]


@require_safe
@xframe_options_sameorigin
def diagram_sandbox(request: HttpRequest) -> HttpResponse:
    """Mermaid needs inline styles, which the portal's own policy forbids."""
    response = render(request, "portal/diagram_sandbox.html")
    scripts = request.build_absolute_uri(settings.STATIC_URL)
    response["Content-Security-Policy"] = f"{COMMON}; script-src 'self' {scripts}; style-src 'unsafe-inline'"
    return response
