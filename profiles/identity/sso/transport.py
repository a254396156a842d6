"""allauth talks to a provider through `requests`. This sends each such request through the address guard."""

import asyncio
import io
from typing import Any, cast

import aiohttp
import requests
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from requests.adapters import BaseAdapter

from profiles.guard import EndpointRefused, guarded_session
from profiles.tenants.errors import Refusal

SECONDS = 10
MAX_BYTES = 1024 * 1024


class ProviderProblem(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("provider_failed", message, status=400)


class _GuardedAdapter(BaseAdapter):
    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        try:
            return asyncio.run(_exchange(request))
        except EndpointRefused as refused:
            raise ProviderProblem(str(refused)) from None
        except TimeoutError:
            raise ProviderProblem(f"The provider did not answer within {SECONDS} s.") from None
        except (aiohttp.ClientError, ValueError) as error:
            raise ProviderProblem(f"The provider cannot be reached ({type(error).__name__}).") from None

    def close(self) -> None:
        pass


async def _exchange(request: requests.PreparedRequest) -> requests.Response:
    async with (
        asyncio.timeout(SECONDS),
        guarded_session(settings.XSESSION_ENDPOINT_POLICY) as session,
        session.request(
            str(request.method), str(request.url), data=request.body, headers=cast(Any, request.headers)
        ) as answer,
    ):
        body = io.BytesIO()
        async for piece in answer.content.iter_any():
            body.write(piece)
            if body.tell() > MAX_BYTES:
                raise ProviderProblem("The provider's answer is larger than 1 MiB.")
    body.seek(0)
    response = requests.Response()
    response.status_code, response.raw = answer.status, body
    response.headers["Content-Type"] = answer.content_type
    return response


def guarded_requests() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    session.headers.clear()
    session.headers["Accept"] = "application/json"
    session.adapters.clear()
    session.mount("", _GuardedAdapter())
    return session


class SocialAccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_requests_session(self) -> requests.Session:
        return guarded_requests()
