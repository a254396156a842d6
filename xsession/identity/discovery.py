"""What tells an OAuth client where everything is (RFC 8414 and RFC 9728)."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from profiles.identity.oauth import clients
from profiles.tenants.resources import AGENT_SCOPES, SCIM, TOKEN_PATHS
from profiles.tenants.scopes import Scope

ENDPOINTS = {
    "authorization_endpoint": "oauth-authorize",
    "token_endpoint": "oauth-token",
    "revocation_endpoint": "oauth-revoke",
    "registration_endpoint": "oauth-register",
    "device_authorization_endpoint": "oauth-device-code",
}
SCOPES_OF_RESOURCES = {"/v1": AGENT_SCOPES, "/mcp": AGENT_SCOPES, SCIM: (Scope.SCIM,)}


def authorization_server(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        {
            "issuer": settings.XSESSION_PUBLIC_URL,
            **{key: settings.XSESSION_PUBLIC_URL + reverse(name) for key, name in ENDPOINTS.items()},
            "scopes_supported": Scope.values,
            "response_types_supported": ["code"],
            "grant_types_supported": [*clients.APP_GRANT_TYPES, "client_credentials"],
            "code_challenge_methods_supported": ["S256"],
            "client_id_metadata_document_supported": True,
            "token_endpoint_auth_methods_supported": clients.AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": clients.AUTH_METHODS,
        }
    )


def protected_resource(request: HttpRequest, path: str) -> HttpResponse:
    path = path.rstrip("/")
    if path not in ("", *TOKEN_PATHS):
        raise Http404
    return JsonResponse(
        {
            "resource": settings.XSESSION_PUBLIC_URL + path,
            "resource_name": "xsession",
            "authorization_servers": [settings.XSESSION_PUBLIC_URL],
            "scopes_supported": SCOPES_OF_RESOURCES.get(path, Scope.values),
            "bearer_methods_supported": ["header"],
        }
    )
