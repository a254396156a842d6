"""The bearer token for a server: the person's OAuth grant, renewed when due, or else the server's token."""

import asyncio
import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from chat import calls, runtime
from chat.models import ToolLink, ToolServer
from chat.tools import links
from chat.tools.problems import UNAUTHORIZED, ToolProblem
from profiles.sealed import read_secret

CLAIM = timedelta(seconds=30)
POLL_SECONDS = 0.1

_renewals: set[asyncio.Task[None]] = set()


async def token_for(principal_id: UUID, server: ToolServer, *, refused: str = "") -> str:
    """The token to send. `refused` is one that the server has just turned away, which is renewed."""
    while True:
        link, grant = await runtime.in_database(_read, principal_id, server)
        if link is None or not grant:
            return read_secret(server, "sealed_token")
        due = grant["access_token"] == refused or time.time() >= (grant["renew_at"] or float("inf"))
        if not (due and grant["refresh_token"]):
            return str(grant["access_token"])
        if await runtime.in_database(_claim, link):
            # The old refresh token may be spent, so the new one is stored even if the caller leaves.
            _renewals.add(renewal := asyncio.create_task(_renew(link, grant)))
            renewal.add_done_callback(_renewals.discard)
            await asyncio.shield(renewal)
            return str(links.read_json(link, "sealed_grant")["access_token"])
        await asyncio.sleep(POLL_SECONDS)


def _read(principal_id: UUID, server: ToolServer) -> tuple[ToolLink | None, dict[str, Any]]:
    # A grant is for the address that the server has now, which need not be the one in hand.
    mine = ToolLink.objects.filter(principal_id=principal_id, server=server, server__url=server.url)
    link = mine.defer("tools").first()
    return link, links.read_json(link, "sealed_grant") if link else {}


def _claim(link: ToolLink) -> bool:
    now = timezone.now()
    free = Q(refreshing_until=None) | Q(refreshing_until__lt=now)
    with transaction.atomic():
        unchanged = ToolLink.objects.filter(free, pk=link.pk, sealed_grant=link.sealed_grant)
        link.refreshing_until = now + CLAIM
        return bool(unchanged.update(refreshing_until=link.refreshing_until))


async def _renew(link: ToolLink, grant: dict[str, Any]) -> None:
    from chat.tools.client import oauth

    try:
        grant = await oauth.refresh(calls.session(), grant)
    except ToolProblem as problem:
        if problem.code == UNAUTHORIZED:
            grant = {}
        raise
    finally:
        await runtime.in_database(_release, link, grant)


@transaction.atomic
def _release(link: ToolLink, grant: dict[str, Any]) -> None:
    """Ends the claim on a refresh, unless connecting or disconnecting has ended it meanwhile."""
    links.write_json(link, "sealed_grant", grant)
    claimed = ToolLink.objects.filter(pk=link.pk, refreshing_until=link.refreshing_until)
    claimed.update(sealed_grant=link.sealed_grant, refreshing_until=None)
