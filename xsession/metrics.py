"""`/metrics`, for Prometheus. Any web process answers for the whole installation."""

import contextlib
import hmac
from collections.abc import Iterator
from itertools import accumulate

from django.conf import settings
from django.core.cache import cache
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError

from chat import metrics
from chat.jobs.kinds import KINDS
from chat.models import Job
from profiles.tenants.middleware import bearer_token
from profiles.tenants.scoping import all_tenants
from profiles.tenants.suspension import NOT_SUSPENDED

COUNTERS = (
    ("turns", "Turns that ended.", "status", ("completed", "stopped", "failed", "interrupted")),
    ("compactions", "Summaries that were judged.", "verdict", ("committed", "rejected", "failed")),
)


@require_safe
def scrape(request: HttpRequest) -> HttpResponse:
    if not _may_scrape(request):
        message = "Set XSESSION_METRICS_TOKEN, and send it as a bearer token."
        return JsonResponse({"code": "forbidden", "message": message}, status=403)
    registry = CollectorRegistry()
    registry.register(_Installation())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def _may_scrape(request: HttpRequest) -> bool:
    """Checks the token. Loopback earns no trust: a proxy on this machine brings everyone from there."""
    token = settings.XSESSION_METRICS_TOKEN
    return bool(token) and hmac.compare_digest((bearer_token(request) or "").encode(), token.encode())


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _jobs()
        with contextlib.suppress(RedisError):
            yield from _counted()


def _jobs() -> Iterator[Metric]:
    with all_tenants():
        jobs = Job.objects.filter(NOT_SUSPENDED, parked=False)
        waiting, running = jobs.filter(lease=None), jobs.exclude(lease=None)
        for name, meaning, found in (
            ("queue_depth", "Jobs that wait for a worker.", waiting),
            ("jobs_running", "Jobs that have a worker.", running),
        ):
            gauge = GaugeMetricFamily(f"xsession_{name}", meaning, labels=["kind"])
            counts = dict(found.values_list("kind").annotate(Count("pk")))
            for kind in sorted(KINDS):
                gauge.add_metric([kind], counts.get(kind, 0))
            yield gauge
        oldest = waiting.aggregate(oldest=Min("created_at"))["oldest"] or timezone.now()
    age = max((timezone.now() - oldest).total_seconds(), 0)
    yield GaugeMetricFamily(
        "xsession_queue_oldest_seconds", "The age of the oldest waiting job.", round(age, 2)
    )


def _counted() -> Iterator[Metric]:
    metrics.flush()
    for name, meaning, label, values in COUNTERS:
        counter = CounterMetricFamily(f"xsession_{name}", meaning, labels=[label])
        for value, count in zip(values, metrics.read(f"{name}.{value}" for value in values), strict=True):
            counter.add_metric([value], count)
        yield counter
    bounds = [*map(str, metrics.FIRST_TOKEN_SECONDS), "+Inf"]
    *counts, total = metrics.read(
        [*(f"first_token.{at}" for at in range(len(bounds))), "first_token.microseconds"]
    )
    yield HistogramMetricFamily(
        "xsession_first_token_seconds",
        "From a turn's request to its first text, the model's own time included.",
        buckets=list(zip(bounds, accumulate(counts), strict=True)),
        sum_value=total / 1e6,
    )
    yield GaugeMetricFamily(
        "xsession_worker_up",
        "Whether any worker was heard from in the last 10 s.",
        int(bool(cache.get(metrics.WORKER_SEEN))),
    )
