"""The Celery application: on Redis when scaled out, otherwise on a broker in memory."""

import logging
import threading
from typing import Any

from celery import Celery, beat
from django.conf import settings
from kombu.exceptions import OperationalError
from kombu.transport import memory
from redis import RedisError

from xsession.redis_calls import unless_stalled

logger = logging.getLogger(__name__)

_arrived = threading.Event()


class _Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _arrived.set()


class WakingTransport(memory.Transport):
    """The stock one polls, which costs either half a second a turn or CPU while idle."""

    Channel = _Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        _arrived.clear()
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            _arrived.wait(timeout)
            super().drain_events(connection, timeout=0)


class Schedule(beat.Scheduler):
    """Keeps no state and no connection, so every worker can run one, and it outlasts the broker's absence."""

    producer: Any = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            self.app.send_task(entry.task, retry=False, ignore_result=True)
        except (OperationalError, RedisError):
            logger.warning("The broker is unavailable; %s waits for its next time.", entry.task)


class Application(Celery):
    def send_task(self, *args: Any, **kwargs: Any) -> Any:
        with unless_stalled():
            return super().send_task(*args, **kwargs)


# Without Celery's Django fix-up, which closes the database connection around every task.
app = Application("xsession", fixups=[])
app.conf.update(
    task_default_queue="xsession",
    task_ignore_result=True,
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    result_expires=None,
    beat_schedule={
        "retention": {"task": "xsession.run_policies", "schedule": settings.XSESSION_RETENTION_SECONDS},
    },
)
if settings.XSESSION_SCALED_OUT:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={**settings.REDIS_OPTIONS, "max_retries": 0},
    )
else:
    app.conf.update(broker_url="memory://localhost", broker_transport="xsession.celery:WakingTransport")
app.set_default()

WORKER_OPTIONS: dict[str, Any] = {
    # One thread is enough: a task only claims its job and hands it to the loop.
    "pool": "solo",
    "without_gossip": True,
    "without_mingle": True,
    "without_heartbeat": True,
}


def start_worker_thread() -> None:
    controller = app.WorkController(**WORKER_OPTIONS)
    threading.Thread(target=controller.start, name="celery", daemon=True).start()
    clock = beat.Service(app, scheduler_cls=Schedule)
    threading.Thread(target=clock.start, name="beat", daemon=True).start()
