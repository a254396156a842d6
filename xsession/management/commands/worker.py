import gc
import signal
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from chat import calls, runtime
from chat.jobs import periodic, sweeper
from chat.jobs.worker import worker
from chat.stream import resending
from chat.webhooks.sender import sender
from profiles import sealed
from xsession import celery
from xsession.management.base import OperatorCommand
from xsession.server import draining
from xsession.server.startup import limit_idle_transactions, share_freed_memory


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
        limit_idle_transactions()
        share_freed_memory()
        connection.close()
        ending, loop = draining.Ending(), runtime.loop()
        for number in draining.SIGNALS:
            signal.signal(number, lambda heard, _: loop.call_soon_threadsafe(ending.hear, heard))
        gc.freeze()
        runtime.submit(resending.start()).result()
        runtime.submit(worker.start()).result()
        runtime.submit(sender.start()).result()
        runtime.submit(sweeper.start()).result()
        celery.start_worker_thread()
        self.stdout.write("xsession worker is ready")
        self.stdout.flush()
        runtime.submit(ending.after(worker.drain)).result()
        runtime.submit(worker.close()).result()
        runtime.submit(sender.close()).result()
        runtime.submit(periodic.stop()).result()
        runtime.submit(calls.close()).result()
