import gc
import signal
import threading
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from chat import calls, runtime
from chat.jobs import sweeper
from chat.jobs.worker import worker
from profiles import sealed
from xsession import celery
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Runs turns and other jobs, when scaled out."

    def prepare(self) -> None:
        if not settings.XSESSION_SCALED_OUT:
            raise CommandError(
                "A worker needs DATABASE_URL and REDIS_URL. Without them, `serve` runs the turns."
            )
        super().prepare()

    def handle(self, *args: Any, **options: Any) -> None:
        sealed.check_keys()
        connection.close()
        ending = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: ending.set())
        gc.freeze()
        runtime.submit(worker.start()).result()
        runtime.submit(sweeper.start()).result()
        celery.start_worker_thread()
        self.stdout.write("xsession worker is ready")
        self.stdout.flush()
        ending.wait()
        runtime.submit(worker.close()).result()
        runtime.submit(calls.close()).result()
