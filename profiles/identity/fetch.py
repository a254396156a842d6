"""Fetching JSON from a sign-in provider or an app's site, through the address guard."""

import asyncio
from collections.abc import Mapping
from typing import Any

import aiohttp
from django.conf import settings

from profiles.guard import EndpointRefused, guarded_session
from profiles.strict_input import parse_json
from profiles.tenants.errors import Refusal

SECONDS = 10
MAX_KIB = 1024


class FetchFailed(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("provider_failed", message, status=400)


class BadAnswer(FetchFailed):
    """The site was reached, and answered with an error or with no JSON object."""


def fetch_json(
    url: str,
    *,
    what: str,
    form: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    max_kib: int = MAX_KIB,
) -> dict[str, Any]:
    """Gets a JSON object, or posts `form` for one. `what` begins each message: "The provider's key set"."""
    try:
        status, body = asyncio.run(_exchange(url, form, headers or {}, max_kib * 1024))
    except EndpointRefused as refused:
        raise FetchFailed(str(refused)) from None
    except TimeoutError:
        raise FetchFailed(f"{what} did not come within {SECONDS} s.") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise FetchFailed(f"{what} cannot be reached ({type(error).__name__}).") from None
    if status != 200:
        raise BadAnswer(f"{what} answered HTTP {status}.")
    if len(body) > max_kib * 1024:
        raise FetchFailed(f"{what} is larger than {max_kib:,} KiB.")
    try:
        document = parse_json(bytes(body))
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise BadAnswer(f"{what} is not a JSON object.")
    return document


async def _exchange(
    url: str, form: Mapping[str, str] | None, headers: Mapping[str, str], most: int
) -> tuple[int, bytearray]:
    method, headers = "GET" if form is None else "POST", {"Accept": "application/json", **headers}
    async with (
        asyncio.timeout(SECONDS),
        guarded_session(settings.XSESSION_ENDPOINT_POLICY) as session,
        session.request(method, url, data=form, headers=headers) as answer,
    ):
        body = bytearray()
        while len(body) <= most and (piece := await answer.content.readany()):
            body += piece
        return answer.status, body
