"""A tool server as one person reaches it. Only a listing, which changes nothing, is ever tried twice."""

import asyncio
import contextlib
import json
import threading
from collections import Counter
from collections.abc import AsyncIterator, Coroutine, Hashable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from django.conf import settings

from chat import calls, runtime
from chat.models import ToolServer
from chat.tools import client, credentials, links
from chat.tools.problems import TOO_LARGE, UNAUTHORIZED, UNREACHABLE, ToolProblem
from chat.tools.results import Result
from chat.tools.servers import require_allowed
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import tenant_scope

if TYPE_CHECKING:
    from chat.tools.client.connections import Connection

T = TypeVar("T")

ANSWER_SECONDS = 10
"""For all but a tool call."""
MOST_TOOLS = 1000
MOST_WAITING, MOST_WAITING_IN_A_TENANT = 8, 5

_waiting: Counter[UUID] = Counter()
_waiting_lock = threading.Lock()
_connecting: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()


@dataclass
class Remote:
    server: ToolServer
    principal_id: UUID
    conversation_id: UUID | None = None
    """Each conversation has its own connection, so that what a server keeps for one stays apart."""
    _connection: "Connection" = field(init=False)
    _in_use: contextlib.ExitStack | None = field(default=None, init=False)

    @contextlib.contextmanager
    def staying_connected(self) -> Iterator[None]:
        """Keeps the connection that `ready` proves open, even if another caller retires it meanwhile."""
        with contextlib.ExitStack() as self._in_use:
            yield
        self._in_use = None

    async def refresh(self) -> None:
        """Stores the server's tools, or why there are none."""
        with contextlib.suppress(ToolProblem):
            await self.ready(listing=True)

    async def ready(self, *, listing: bool = False) -> None:
        """Checks the policy and proves the connection, before anything is sent. Every call follows it."""
        await client.load()
        try:
            await runtime.unlocked(require_allowed, self.server)
            async with _in_time():
                listed = await self._authorized(listing)
            if listed:
                _check_size(listed[0])
        except Refusal as refusal:
            await self._note(problem_code=refusal.code, problem_message=refusal.message)
            raise ToolProblem(refusal.code, refusal.message, turned_away=True) from None
        if listed:
            await self._note(tools=listed[0], instructions=listed[1], problem_code="", problem_message="")

    async def call(self, name: str, arguments: dict[str, Any]) -> Result:
        """Sends the call. It follows `ready`, inside `staying_connected`."""
        return await self._connection.call(name, arguments, silence=settings.XSESSION_SILENCE_SECONDS)

    async def ask(self, name: str, arguments: dict[str, Any]) -> Result:
        """Makes a quick call that changes nothing."""
        with self.staying_connected():
            await self.ready()
            async with _in_time():
                return await self.call(name, arguments)

    async def read_resource(self, uri: str) -> dict[str, Any]:
        with self.staying_connected():
            await self.ready()
            async with _in_time():
                return await self._connection.read_resource(uri)

    async def challenge(self) -> str:
        """What the server answers to a caller with no token."""
        await client.load()
        try:
            async with _in_time():
                connection = await self._connect(object(), "")
                try:
                    await connection.list_tools()
                finally:
                    connection.retire()
        except ToolProblem as problem:
            if problem.code != UNAUTHORIZED:
                raise
            return problem.challenge
        return ""

    async def _authorized(self, listing: bool) -> tuple[list[dict[str, Any]], str] | None:
        token = await credentials.token_for(self.principal_id, self.server)
        try:
            return await self._reach(token, listing)
        except ToolProblem as problem:
            if problem.code != UNAUTHORIZED:
                raise
            renewed = await credentials.token_for(self.principal_id, self.server, refused=token)
            if renewed == token:
                raise
        return await self._reach(renewed, listing)

    async def _reach(self, token: str, listing: bool) -> tuple[list[dict[str, Any]], str] | None:
        from chat.tools.client import connections

        key = (self.server.id, self.server.url, self.principal_id, self.conversation_id)
        # Callers that come together, as an app and a turn do after a restart, share one connection.
        async with _connecting.setdefault(key, asyncio.Lock()):
            if kept := connections.kept(key, token):
                self._use(kept)
                try:
                    return None if kept.fresh and not listing else await kept.list_tools()
                except ToolProblem:
                    pass  # it may have been restarted
                except asyncio.CancelledError:
                    kept.retire()
                    raise
            self._use(await self._connect(key, token))
            return await self._connection.list_tools()

    def _use(self, connection: "Connection") -> None:
        self._connection = connection
        if self._in_use:
            self._in_use.enter_context(connection.in_use())

    async def _connect(self, key: Hashable, token: str) -> "Connection":
        from chat.tools.client import connections

        # JSON's escapes, and a copy as structured content, make an answer larger than its text.
        limit = 4 * settings.XSESSION_MAX_TOOL_RESULT_BYTES + 1024 * 1024
        return await connections.connect(
            key, session=calls.session(), url=self.server.url, token=token, limit=limit
        )

    async def _note(self, **seen: Any) -> None:
        await runtime.in_database(links.note, self.principal_id, self.server, **seen)


async def refresh_all(servers: list[ToolServer], principal_id: UUID, conversation_id: UUID | None) -> None:
    await asyncio.gather(*(Remote(server, principal_id, conversation_id).refresh() for server in servers))


def wait_for(tenant_id: UUID, work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` for a view, outside a transaction.

    It holds a web thread, so only a few may wait at once.
    """

    async def scoped() -> T:
        with tenant_scope(tenant_id):
            return await work

    with _waiting_lock:
        if _waiting.total() >= MOST_WAITING or _waiting[tenant_id] >= MOST_WAITING_IN_A_TENANT:
            work.close()
            message = "Other requests are waiting for tool servers. Try again."
            raise Refusal("rate_limited", message, status=429, headers={"Retry-After": "1"})
        _waiting[tenant_id] += 1
    try:
        return runtime.submit(scoped()).result()
    finally:
        with _waiting_lock:
            _waiting[tenant_id] -= 1


@contextlib.asynccontextmanager
async def _in_time() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            yield
    except TimeoutError:
        raise ToolProblem(UNREACHABLE, f"The server gave no answer in {ANSWER_SECONDS} s.") from None


def _check_size(tools: list[dict[str, Any]]) -> None:
    if len(tools) > MOST_TOOLS or len(json.dumps(tools)) > MOST_TOOLS * 4096:
        raise ToolProblem(TOO_LARGE, f"The server lists over {MOST_TOOLS:,} tools, or over 4 MB of them.")
