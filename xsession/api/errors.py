"""Every error as {"code", "message"}, with "fields" for validation."""

import json
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions, views
from rest_framework.response import Response

from profiles.tenants.errors import Refusal
from xsession.gateway.errors import response_of

CODES = {401: "not_authenticated", 403: "forbidden", 404: "not_found"}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if response := _response_to(error, context):
        # A refusal may quote the input, which may hold half a character.
        response.data = json.loads(
            json.dumps(response.data, ensure_ascii=False, default=str).encode(errors="replace")
        )
    return response


def _response_to(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response(error.body(), status=error.status, headers=error.headers)
    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        fields: dict[str, list[str]] = {}
        for name, problem in _flatten(error.detail):
            fields.setdefault(name or "non_field_errors", []).append(problem)
        message = " ".join(f"{name}: {problems[0]}" for name, problems in fields.items())
        response.data = {
            "code": "invalid",
            "message": message.removeprefix("non_field_errors: "),
            "fields": fields,
        }
    else:
        detail = response.data["detail"]
        response.data = {"code": CODES.get(response.status_code, detail.code), "message": str(detail)}
    return response


def page_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/v1/"):
        return response_of(Refusal("unknown_url", "No such route.", status=404), request)
    if request.path.startswith("/api/"):
        return JsonResponse({"code": "not_found", "message": "No such route."}, status=404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(
            {"code": "server_error", "message": "The server failed. Its log says why."}, status=500
        )
    return defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request was refused. If this is the server's address, set XSESSION_PUBLIC_URL to it."
    return JsonResponse({"code": "bad_request", "message": message}, status=400)


def _flatten(detail: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flatten(inner, f"{name}.{key}" if name else str(key))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flatten(inner, name)
    else:
        yield name, str(detail)
