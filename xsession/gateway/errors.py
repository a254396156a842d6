"""A refusal or a provider's failure, in the shape and with the status that a protocol's clients act on."""

import math
from typing import Any

from django.http import HttpRequest, JsonResponse

from profiles.tenant_policy import BLOCKED
from profiles.tenants.errors import Refusal

TOO_LONG = (400, "context_length_exceeded")
RENAMED = {
    "context_overflow": TOO_LONG,
    "turn_too_large": TOO_LONG,
    "system_prompt_too_large": TOO_LONG,
    "pins_too_large": TOO_LONG,
    "not_authenticated": (401, "invalid_api_key"),
    "rate_limited": (429, "rate_limit_exceeded"),
    "provider_rate_limited": (429, "rate_limit_exceeded"),
    "quota_exceeded": (429, "insufficient_quota"),
}
# The provider's own 401 and 404 are about the profile, not about the caller's token or request.
PROVIDER_STATUS = {
    "request_rejected": 400,
    BLOCKED: 403,
    "provider_timeout": 504,
    "provider_unavailable": 503,
    "interrupted": 503,
}
PASSING = {
    "provider_rate_limited",
    "rate_limited",
    "provider_unavailable",
    "provider_timeout",
    "provider_error",
    "endpoint_unreachable",
    "stream_interrupted",
    "interrupted",
    "restarting",
    "conversation_busy",
}
TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
ANTHROPIC_TYPES = TYPES | {
    404: "not_found_error",
    413: "request_too_large",
    503: "overloaded_error",
    504: "timeout_error",
}


def from_provider(code: str, message: str, retry_after: float | None = None) -> Refusal:
    headers = {"Retry-After": str(math.ceil(retry_after))} if retry_after else {}
    return Refusal(code, message, status=PROVIDER_STATUS.get(code, 502), headers=headers)


def finish_reason_of(code: str, message: str) -> str:
    """Names the ending of an answer whose failure is an ordinary ending to a client; otherwise empty."""
    if code == "empty_answer":
        return "length" if "output limit" in message else "stop"
    return code if code == "content_filter" else ""


def openai_body(refusal: Refusal) -> dict[str, Any]:
    status, code = RENAMED.get(refusal.code, (refusal.status, refusal.code))
    kind = TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
    fields: Any = refusal.extra.get("fields", ())
    return {
        "error": {
            "message": refusal.message,
            "type": code if code == "insufficient_quota" else kind,
            "param": next(iter(fields), None),
            "code": code,
        }
    }


def anthropic_body(refusal: Refusal) -> dict[str, Any]:
    status, code = RENAMED.get(refusal.code, (refusal.status, refusal.code))
    kind = ANTHROPIC_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    # Its clients know this failure by these words, and shorten their history.
    message = f"prompt is too long: {refusal.message}" if (status, code) == TOO_LONG else refusal.message
    return {"type": "error", "error": {"type": kind, "message": message, "code": code}}


def response_of(refusal: Refusal, request: HttpRequest) -> JsonResponse:
    is_anthropics = request.path_info.startswith("/v1/messages") or "Anthropic-Version" in request.headers
    body = anthropic_body(refusal) if is_anthropics else openai_body(refusal)
    status = RENAMED.get(refusal.code, (refusal.status,))[0]
    # The official SDKs obey this header, and would otherwise repeat any 429 or 5xx.
    headers = {"X-Should-Retry": "true" if refusal.code in PASSING else "false", **refusal.headers}
    return JsonResponse(body, status=status, headers=headers)
