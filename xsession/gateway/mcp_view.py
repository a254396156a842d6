"""`/mcp`: who is calling is settled here, and the SDK then speaks the protocol."""

import importlib

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from chat.sessions.agent_tools import TOOLS
from profiles.strict_input import parse_json
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.scopes import Scope
from xsession.gateway import authentication
from xsession.gateway.async_response import AsyncResponse


@csrf_exempt
def mcp(request: HttpRequest) -> HttpResponse:
    """Serves MCP, by POST only: it keeps no session, and so has no stream to offer on a GET."""
    try:
        if (
            request.headers.get("Origin", settings.XSESSION_PUBLIC_URL).lower()
            != settings.XSESSION_PUBLIC_URL
        ):
            raise forbidden("A page of another origin may not call this server.")
        actor = authentication.admit(request, method="POST", scope=Scope.CONVERSATIONS_READ)
        if tool := TOOLS.get(_tool_called(request.body)):
            authentication.require(request, actor, tool.scope)
    except Refusal as refusal:
        return JsonResponse(refusal.body(), status=refusal.status, headers=refusal.headers)
    # Here, on a thread, and only once it is needed: the SDK takes a second and 30 MB to import.
    server = importlib.import_module("xsession.gateway.mcp_server")
    return AsyncResponse(lambda: server.answer(request, actor))


def _tool_called(body: bytes) -> str:
    try:
        message = parse_json(body)
    except ValueError as error:
        raise Refusal("parse_error", f"The body is not valid JSON: {error}") from None
    try:
        return str(message["params"]["name"]) if message["method"] == "tools/call" else ""
    except (LookupError, TypeError):
        return ""
