"""Runs uploads, exports and forks on threads of their own, so that they hold up no other request."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.http import HttpRequest

from chat.runtime import Threads

THREADS, FOR_ONE_CLIENT = 6, 2
"""The threads also bound how many child processes read uploads at once."""
SLOW = re.compile(
    r"POST /api/v1/(imports|conversations/(recover|read-file|[^/]+/(attachments|fork)))/?"
    r"|POST /api/v1/projects/[^/]+/files/?"
    r"|GET /api/v1/(export|conversations/[^/]+/(journal|export)|archives/[^/]+/download)/?"
    r"|GET /api/v1/(archives/search|cases/[^/]+/(export|hits/[^/]+))/?"
    r"|(POST|GET) /admin/cases/case/[^/]+/(export|hits/[^/]+)/"
)

_threads = Threads("slow", THREADS)
_clients: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()


def threads_for(request: HttpRequest) -> Callable[..., Awaitable[Any]] | None:
    """Returns what runs the request's work, or None if the request is not a slow one."""
    if not SLOW.fullmatch(f"{request.method} {request.path_info}"):
        return None
    # Nobody is authenticated yet, so a client is known by what it presents.
    client = request.headers.get("Authorization") or request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    share = _clients.setdefault(client, asyncio.Semaphore(FOR_ONE_CLIENT))

    async def run(function: Callable[..., Any], *arguments: Any) -> Any:
        async with share:
            return await _threads(function, *arguments)

    return run
