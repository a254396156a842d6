"""The table of protocols, by the name that a profile gives."""

from typing import Any

import aiohttp

from chat.provider.adapter import Adapter, Endpoint
from chat.provider.client import ChatCompletions

PROTOCOLS = {"chat": ChatCompletions}


def adapter_for(endpoint: Endpoint, session: aiohttp.ClientSession, **limits: Any) -> Adapter:
    """The adapter that speaks the endpoint's protocol. `limits` are the adapter's keyword arguments."""
    return PROTOCOLS[endpoint.protocol](session, **limits)
