from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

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


def optional_api_slash(get_response: Handler) -> Handler:
    """A redirect to the address with the slash would lose the body of a POST."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/"):
            request.path_info = request.path_info.rstrip("/") + "/"
        return get_response(request)

    return middleware
