import contextlib
import random
import shutil
import time
from collections import Counter

from bench.faults import checks, feature_checks, injections
from bench.faults.admin import Admin
from bench.faults.client import PATIENCE, Unanswered, until
from bench.faults.provider import Provider
from bench.faults.receivers import MailServer, WebhookReceiver
from bench.faults.users import FullUser
from tests.support.migrated import migrated_folder
from tests.support.model import ScriptedModel
from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.tool_server import CountingServer
from tests.support.waiting import wait_until

OPERATIONS_BETWEEN = 2
SKIP_SECONDS = 3
SKIP_PAUSES = """
from django.utils import timezone
now = timezone.now()
Job.objects.filter(lease=None, failures__gt=0).update(due_at=now)
MemorySettings.objects.filter(embed_at__gt=now).update(embed_at=now)
for model in (Delivery, Backlog, IndexedFile):
    model.objects.filter(due_at__gt=now).update(due_at=now)
"""
COLLECT_FILES = """
from django.db.models import F
from chat.files import blobs
BlobReservation.objects.update(created_at=F("created_at") - blobs.RESERVED_FOR)
blobs.collect_all()
"""


class Run(contextlib.ExitStack):
    """The seed fixes the faults and each client's operations. How they interleave is up to the machine."""

    def __init__(self, folder, *, scaled_out, seed, users=3):
        super().__init__()
        self._folder, self._scaled_out, self._users = folder, scaled_out, users
        self.chance, self.provider, self.injected = random.Random(seed), Provider(), Counter()

    def start(self):
        """Starts the servers and makes the clients, which do nothing yet."""
        self.receiver, self.mail = self.enter_context(WebhookReceiver()), self.enter_context(MailServer())
        model, self.tools = self.enter_context(ScriptedModel()), self.enter_context(CountingServer())
        self.provider.attach_to(model)
        self.tools.offer("tick", lambda token: time.sleep(0.1) or f"Ticked {token}")
        self._start_stack()
        self.users = []
        for number in range(self._users):
            api = self.stack.client(tenant=f"team-{number % 2}")
            server = api.post("tool-servers/", name="Counter", url=self.tools.url, approval="never")["id"]
            self.users.append(FullUser(api, server, self.chance.random(), model))
        self.admin = Admin(self.stack.client(tenant="team-0"), self.chance.random(), model, self._new_member)
        self.clients = [*self.users, self.admin]
        self.callback(self._end_clients)
        for user in self.users[:2]:
            user.api.post("webhooks/", url=self.receiver.url)
        hashes = self.stack.python("result = list(Entry.objects.values_list('hash', flat=True))")
        self.audited_before_webhooks = set(hashes)

    def _start_stack(self):
        self.postgres = self._scaled_out and Postgres()
        if self.postgres:
            self.callback(self.postgres.close)
        self.stack = Stack(
            self._folder,
            database_url=self.postgres.url() if self.postgres else None,
            XSESSION_LEASE_SECONDS=str(injections.LEASE_SECONDS),
            XSESSION_SILENCE_SECONDS="3",
            XSESSION_ARCHIVE_DIR=str(self._folder / "storage"),
            XSESSION_SMTP_URL=self.mail.url,
            XSESSION_MAIL_FROM="chat@example.com",
            XSESSION_MAIL_DELAY_SECONDS="0",
        )
        self.stack.env["XSESSION_PUBLIC_URL"] = self.stack.url
        self.callback(self.stack.close)
        if self.postgres:
            self.stack.spawn("migrate", "migrate")
            assert self.stack.processes["migrate"].wait(600) == 0, self.stack.log()
            del self.stack.processes["migrate"]
        else:
            shutil.copytree(migrated_folder(), self.stack.data)
        (self._folder / "archives").mkdir()
        self.point_storage_at(self._folder / "archives")
        self.stack.start()

    def _new_member(self):
        def add():
            try:
                return self.stack.client("member", tenant=self.admin.api.tenant)
            except AssertionError as failed:
                raise Unanswered(str(failed)[-200:]) from None

        return until("a member to be added", add)

    def point_storage_at(self, target):
        (link := self._folder / "link").symlink_to(target)
        link.replace(self._folder / "storage")

    def stored_files(self):
        """Lists the storage's files: the path of each, by its name."""
        root = self._folder / "archives"
        return {str(path.relative_to(root)): path for path in root.rglob("*") if path.is_file()}

    def inject(self, count, kinds=None):
        """Injects every kind in turn, in a shuffled order. Yields each one's name once it is over."""
        kinds, order = kinds or (injections.SCALED_OUT if self._scaled_out else injections.EITHER_MODE), []
        for _ in range(count):
            order = order or self.chance.sample(kinds, len(kinds))
            fault = order.pop()
            time.sleep(0.5 + 1.5 * self.chance.random())
            fault(self)
            self.injected[fault.__name__] += 1
            yield fault.__name__

    def wait_for_work(self):
        """Lets the clients finish some operations, so that a slow machine does not test an idle server."""

        def done():
            return sum(client.performed for client in self.clients)

        wanted = done() + OPERATIONS_BETWEEN
        with contextlib.suppress(AssertionError):
            wait_until(lambda: done() >= wanted, timeout=PATIENCE)

    def settle(self):
        """Ends the workload, restores the users' archives, and lets the server finish what waits."""
        for client in self.clients:
            client.ending = True
        for client in self.clients:
            if client.is_alive():
                client.join()
        for user in self.users:
            for conversation in user.acknowledged:
                try:
                    user.restore(conversation)
                except TimeoutError as stuck:
                    user.problems.append(str(stuck))
        # The server's pauses before it tries again last for minutes, and it keeps a cut upload for an hour.
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.stack.python(SKIP_PAUSES)
            with contextlib.suppress(AssertionError):
                wait_until(self._is_idle, timeout=SKIP_SECONDS)
                break
        self.stack.python(COLLECT_FILES)

    def _is_idle(self):
        """Asks for the jobs twice, since either kind of work can start the other."""
        return not any(map(self.stack.python, (checks.OPEN, feature_checks.WAITING, checks.OPEN)))

    def violations(self):
        return checks.violations(self, checks.CHECKS + feature_checks.CHECKS)

    def _end_clients(self):
        for client in self.clients:
            client.ending = True
        for user in self.users:
            for watcher in user.watchers.values():
                watcher.closed = True
