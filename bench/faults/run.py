import contextlib
import random
import time
from collections import Counter

from bench.faults import checks, injections
from bench.faults.workload import PATIENCE, Provider, User
from tests.support.model import ScriptedModel
from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.tool_server import CountingServer
from tests.support.waiting import wait_until


class Run(contextlib.ExitStack):
    """The seed fixes the faults and each user's operations. How they interleave is up to the machine."""

    def __init__(self, folder, *, scaled_out, seed, users=4):
        super().__init__()
        self._folder, self._scaled_out, self._users = folder, scaled_out, users
        self.chance, self.provider, self.injected = random.Random(seed), Provider(), Counter()

    def start(self):
        self.postgres = self._scaled_out and Postgres()
        if self.postgres:
            self.callback(self.postgres.close)
        self.stack = Stack(
            self._folder,
            database_url=self.postgres.url() if self.postgres else None,
            XSESSION_LEASE_SECONDS=str(injections.LEASE_SECONDS),
            XSESSION_SILENCE_SECONDS="3",
            XSESSION_ARCHIVE_DIR=str(self._folder / "storage"),
        )
        self.callback(self.stack.close)
        (self._folder / "archives").mkdir()
        self.point_storage_at(self._folder / "archives")
        model, self.tools = self.enter_context(ScriptedModel()), self.enter_context(CountingServer())
        model.always(self.provider)
        self.tools.offer("tick", lambda token: time.sleep(0.1) or f"Ticked {token}")
        self.stack.start()
        self.users = []
        for number in range(self._users):
            api = self.stack.client(tenant=f"team-{number % 2}")
            api.profile(model, context_window=8192)
            server = api.post("tool-servers/", name="Counter", url=self.tools.url, approval="never")["id"]
            self.users.append(User(api, server, self.chance.random()))
        self.callback(self._end_clients)
        for user in self.users:
            user.start()

    def point_storage_at(self, target):
        (link := self._folder / "link").symlink_to(target)
        link.replace(self._folder / "storage")

    def inject(self, count):
        """Every kind in turn, in a shuffled order. Yields each one's name once it is over."""
        kinds, order = injections.SCALED_OUT if self._scaled_out else injections.EITHER_MODE, []
        for _ in range(count):
            order = order or self.chance.sample(kinds, len(kinds))
            fault = order.pop()
            time.sleep(0.5 + 1.5 * self.chance.random())
            fault(self)
            self.injected[fault.__name__] += 1
            yield fault.__name__

    def settle(self):
        """Ends the workload, and brings every archive back so that its messages are checked too."""
        for user in self.users:
            user.ending = True
        for user in self.users:
            user.join()
        for user in self.users:
            for conversation in user.acknowledged:
                try:
                    user.restore(conversation)
                except TimeoutError as stuck:
                    user.problems.append(f"{conversation}: {stuck}")
        with contextlib.suppress(AssertionError):
            wait_until(lambda: not self.stack.python(checks.OPEN), timeout=PATIENCE)

    def _end_clients(self):
        for user in self.users:
            user.ending = True
            for watcher in user.watchers.values():
                watcher.closed = True
