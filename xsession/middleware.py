import logging
import re
import time
import uuid
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from chat import log_context
from profiles.tenants.actor import actor_of

logger = logging.getLogger("xsession.requests")

Handler = Callable[[HttpRequest], HttpResponse]

REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{8,64}")
POLICY = (
    "default-src 'self'; img-src 'self' data:; connect-src 'self' {socket}; object-src 'none'; "
    "base-uri 'none'; {forms}frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        socket = settings.XSESSION_PUBLIC_URL.replace("http", "ws", 1)
        forms = "" if getattr(response, "forms_may_leave", False) else "form-action 'self'; "
        response.setdefault("Content-Security-Policy", POLICY.format(socket=socket, forms=forms))
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def request_log(get_response: Handler) -> Handler:
    """The line names the route and not the path, which may hold a link's secret or a search's words."""

    def middleware(request: HttpRequest) -> HttpResponse:
        given, started = request.headers.get("X-Request-Id", ""), time.monotonic()
        request_id = given if REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        outer = log_context.ids.set({"request_id": request_id})
        try:
            response = get_response(request)
            response["X-Request-Id"] = request_id
            if logger.isEnabledFor(logging.INFO):
                actor = actor_of(request)
                fields = {
                    "method": request.method,
                    "route": request.resolver_match and request.resolver_match.view_name,
                    "status": response.status_code,
                    "ms": round(1000 * (time.monotonic() - started), 1),
                    "tenant_id": actor and actor.tenant_id,
                    "principal_id": actor and actor.principal.id,
                }
                logger.info("A request was answered", extra={"fields": fields})
            return response
        finally:
            log_context.ids.reset(outer)

    return middleware


def optional_api_slash(get_response: Handler) -> Handler:
    """A redirect to the address with the slash would lose the body of a POST."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/"):
            request.path_info = request.path_info.rstrip("/") + "/"
        return get_response(request)

    return middleware
