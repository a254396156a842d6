from typing import Any

from allauth.idp.oidc.adapter import DefaultOIDCAdapter
from django.conf import settings
from django.core.exceptions import ValidationError

from profiles.tenants.resources import resource_path
from profiles.tenants.scopes import DESCRIPTIONS


class Adapter(DefaultOIDCAdapter):  # type: ignore[misc]
    def get_issuer(self) -> str:
        return settings.XSESSION_PUBLIC_URL

    def get_scope_choices(self) -> list[tuple[str, str]]:
        return [(str(scope), text) for scope, text in DESCRIPTIONS.items()]

    def validate_resource_uris(self, *, uris: list[str], **kwargs: Any) -> None:
        if any(resource_path(uri) is None for uri in uris):
            raise ValidationError(
                f"The resource must be {settings.XSESSION_PUBLIC_URL}, "
                "alone or with /api/v1, /v1, /mcp or /scim/v2."
            )
