"""`/scim/v2/`: who is calling is settled here, and the library then speaks the protocol."""

import importlib

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from profiles.scim import access
from profiles.tenants.errors import Refusal
from profiles.tenants.resources import SCIM

MEDIA_TYPE = "application/scim+json"
LARGEST_GROUP_BODY = 2 * 1024 * 1024
LARGEST_OTHER_BODY = 64 * 1024
SCIM_TYPES = {"invalid": "invalidValue", "name_taken": "uniqueness", "member_already": "uniqueness"}


@csrf_exempt
def scim(request: HttpRequest, path: str = "") -> HttpResponse:
    try:
        actor = access.admit(request)
        # Only once it is needed, since the library is slow to import and most servers never use it.
        answer = importlib.import_module("profiles.scim.server").answer(
            actor=actor,
            method=request.method,
            base_url=settings.XSESSION_PUBLIC_URL + SCIM,
            path=path,
            query=request.GET.dict(),
            body=_body(request, path),
        )
    except Refusal as refusal:
        return _error(refusal)
    if answer.body is None:
        return HttpResponse(status=answer.status, headers=answer.headers)
    headers = dict(answer.headers)
    return JsonResponse(
        answer.body, status=answer.status, content_type=headers.pop("Content-Type"), headers=headers
    )


def _body(request: HttpRequest, path: str) -> bytes:
    if request.method not in ("POST", "PUT", "PATCH"):
        return b""
    most = LARGEST_GROUP_BODY if path.lower().startswith("groups") else LARGEST_OTHER_BODY
    if len(body := request.read(most + 1)) > most:
        raise Refusal("request_too_large", f"The body has at most {most:,} bytes.", status=413)
    return body


def _error(refusal: Refusal) -> HttpResponse:
    body = {
        "schemas": ["urn:ietf:params:scim:api:messages:2.0:Error"],
        "status": str(refusal.status),
        "detail": refusal.message,
    }
    if refusal.code in SCIM_TYPES:
        body["scimType"] = SCIM_TYPES[refusal.code]
    return JsonResponse(body, status=refusal.status, content_type=MEDIA_TYPE, headers=refusal.headers)
