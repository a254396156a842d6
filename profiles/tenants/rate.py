"""The request rate of a principal, counted in the cache that all processes share."""

import logging
import time

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)


def count_request(actor: Actor, *, counter: str = "rate") -> None:
    limit = settings.XSESSION_REQUESTS_PER_MINUTE
    if not limit:
        return
    # The minute starts with the principal's first request, so a burst is never split over two.
    key = f"{counter}:{actor.principal.id}"
    try:
        cache.add(key, int(time.time()) + 60, timeout=60)
        ends = cache.get(key, 0)
        cache.add(f"{key}:{ends}", 0, timeout=120)
        count = cache.incr(f"{key}:{ends}")
    except (RedisError, ValueError):
        logger.warning("The request rate is not being counted: the cache is unavailable.")
        return
    if count > limit:
        wait = min(60, max(1, ends - int(time.time()) + 1))
        raise Refusal(
            "rate_limited",
            f"More than {limit} requests in a minute. Try again in {wait} s.",
            status=429,
            headers={"Retry-After": str(wait)},
        )
