"""One attempt at a delivery: a signed POST, of whose answer only the status is read."""

import asyncio
import json
import time
from datetime import UTC

import aiohttp
from django.utils import timezone

from chat.models import Delivery, Webhook
from chat.webhooks import signing
from chat.webhooks.deliveries import ANSWER_SECONDS, Attempt
from profiles.guard import EndpointRefused
from profiles.keyring import KeyProblem
from profiles.sealed import read_secret

LONGEST_RETRY_AFTER = 3600


def payload_of(delivery: Delivery) -> dict[str, object]:
    return {
        "type": delivery.event,
        "timestamp": delivery.created_at.astimezone(UTC).isoformat().replace("+00:00", "Z"),
        "data": {"tenant_id": str(delivery.tenant_id), **delivery.data},
    }


async def attempt(session: aiohttp.ClientSession, delivery: Delivery) -> Attempt:
    at, began = timezone.now(), time.monotonic()
    status, error, wait = None, "", ""
    try:
        url, keys = _address_and_keys(delivery.webhook)
        body = json.dumps(payload_of(delivery), separators=(",", ":")).encode()
        headers = signing.signed_headers(
            message_id=str(delivery.id), timestamp=int(at.timestamp()), body=body, keys=keys
        )
        headers |= {"Content-Type": "application/json", "User-Agent": "xsession"}
        async with asyncio.timeout(ANSWER_SECONDS), session.post(url, data=body, headers=headers) as response:
            status, wait = response.status, response.headers.get("Retry-After", "").strip()
        if not 200 <= status < 300:
            error = f"The receiver answered {status}."
    except (aiohttp.ClientError, OSError, ValueError, KeyProblem) as failure:
        error = _describe(failure)
    retry_after = min(int(wait), LONGEST_RETRY_AFTER) if wait.isdecimal() and len(wait) < 10 else 0
    return Attempt(delivery, at, round(1000 * (time.monotonic() - began)), status, error, retry_after)


def _address_and_keys(webhook: Webhook) -> tuple[str, list[str]]:
    keys = [read_secret(webhook, "sealed_secret")]
    if webhook.former_secret_until and webhook.former_secret_until > timezone.now():
        keys.append(read_secret(webhook, "sealed_former_secret"))
    return read_secret(webhook, "sealed_url"), list(filter(None, keys))


def _describe(failure: Exception) -> str:
    """Says what went wrong. The library's own messages quote the address, which may hold a secret."""
    match failure:
        case EndpointRefused():
            return str(failure)
        case KeyProblem():
            return "The server cannot read its encryption key."
        case TimeoutError():
            return f"No answer came within {ANSWER_SECONDS} seconds."
        case aiohttp.ClientConnectorDNSError():
            return "The host's name could not be looked up."
        case aiohttp.ClientSSLError():
            return "The TLS connection failed. Check the receiver's certificate."
        case aiohttp.ClientConnectorError():
            return "The connection was refused, or the host cannot be reached."
        case _:
            return "The connection ended without a proper HTTP answer."
