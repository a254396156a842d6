import gc
import socket
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection
from django.urls import get_resolver

from chat import calls
from chat.jobs import sweeper
from chat.jobs.worker import worker
from chat.stream.hub import hub
from chat.webhooks.sender import sender
from profiles import keyring, sealed
from profiles.files import write_private
from profiles.tenants import accounts
from xsession import celery, datafolder, environment
from xsession.backup.bundle import remove_abandoned_staging
from xsession.management.base import OperatorCommand
from xsession.server.startup import hold_data_folder, limit_idle_transactions, share_freed_memory
from xsession.server.uploads import remove_abandoned_spools


class Command(OperatorCommand):
    help = "Migrates the database and serves. Unless REDIS_URL is set, it runs the turns too."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", type=str.strip)
        parser.add_argument("--port", default=8000, type=int)

    def prepare(self) -> None:
        if not settings.XSESSION_SCALED_OUT:
            self._folder_lock = hold_data_folder()
        super().prepare()

    def handle(self, *args: Any, **options: Any) -> None:
        if sealed.check_keys():
            lost = "provider keys, files and backups" if settings.XSESSION_ENCRYPT_FILES else "provider keys"
            self._say(f"Made the key file {keyring.key_file()}. Back it up: {lost} are lost without it.")
        listener = _listen(options["host"], options["port"])
        self._follow_address(options["host"], listener.getsockname()[1])
        self._setup_link = accounts.setup_link() if accounts.needs_setup() else ""
        if not settings.XSESSION_SCALED_OUT:
            sweeper.make_all_due()
        remove_abandoned_spools()
        remove_abandoned_staging(settings.XSESSION_DATA_DIR)
        limit_idle_transactions()
        share_freed_memory()
        connection.close()

        from xsession.asgi import application
        from xsession.server.daphne import Server

        get_resolver().reverse("healthz")  # Imports every view now, not in the first request.
        # What is loaded by now lives for ever, and a full collection over it would stall every stream.
        gc.freeze()
        Server(application, listener).serve(self._start, worker.drain, self._stop)

    async def _start(self) -> None:
        await hub.start()
        if not settings.XSESSION_SCALED_OUT:
            await worker.start()
            await sender.start()
            celery.start_worker_thread()
        await sweeper.start()
        self._say(
            f"xsession is serving at {settings.XSESSION_PUBLIC_URL} (data in {settings.XSESSION_DATA_DIR})"
        )
        if self._setup_link:
            self._say(
                f"\nOpen this one-time link to make the first owner and tenant:\n\n  {self._setup_link}\n"
            )

    async def _stop(self) -> None:
        await worker.close()
        if not settings.XSESSION_SCALED_OUT:
            await sender.close()
        await calls.close()

    def _follow_address(self, host: str, port: int) -> None:
        if not environment.text("XSESSION_PUBLIC_URL"):
            if host in {"", "0.0.0.0", "::"}:
                self._say("To reach this server from other machines, set XSESSION_PUBLIC_URL to its address.")
                host = "127.0.0.1"
            url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            for name, value in environment.address_settings(url).items():
                setattr(settings, name, value)
        # So that the links printed by other commands lead here.
        write_private(
            datafolder.path() / datafolder.ADDRESS, settings.XSESSION_PUBLIC_URL + "\n", replace=True
        )

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None
    # Accepted sockets inherit it. Without it a small frame can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setblocking(False)
    return listener
