"""Writes a call with no session into its record, where a hold or the tenant asks for one."""

import asyncio
import json
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from archive.holds import gateway_records
from archive.retention.models import GatewayRecord
from chat import runtime
from chat.core.messages import TextField
from chat.provider.adapter import OnText
from chat.turns.gateway.client_files import in_file_thread
from profiles.tenants.errors import Refusal
from profiles.tenants.scoping import tenant_scope
from xsession.gateway.answer import Ending, Source
from xsession.gateway.body import Object
from xsession.gateway.model_request import ModelRequest

T = TypeVar("T")

SECRETS = ("authorization", "authorization_token", "headers")
"""What a client gives a provider to sign in to a hosted tool's server."""


@dataclass
class Recording:
    record: GatewayRecord
    body: Object
    texts: dict[TextField, list[str]] = field(default_factory=lambda: {"content": [], "reasoning": []})

    def of_answer(self, source: Source, request: ModelRequest) -> Source:
        async def recorded(on_text: OnText) -> Ending:
            def add(name: TextField, text: str) -> None:
                self.texts[name].append(text)
                on_text(name, text)

            await self.begin(_paragraphs(request))
            return await self.finish(source(add))

        return recorded

    async def begin(self, paragraphs: Iterator[str]) -> None:
        """Stores the request. The paragraphs are made on another thread, since they may read files."""
        await in_file_thread(self._store_request, paragraphs)

    async def finish(self, call: Awaitable[T]) -> T:
        """Awaits the call, and stores the answer as far as it came, also for a client that left."""
        outcome, calls = "failed", []
        try:
            result = await call
            outcome = "stop"
            if isinstance(result, Ending):
                outcome = result.finish_reason
                calls = [{"id": c.id, "name": c.name, "arguments": c.arguments} for c in result.tool_calls]
            return result
        except Refusal as refusal:
            outcome = refusal.code
            raise
        except asyncio.CancelledError:
            outcome = "disconnected"
            raise
        finally:
            await asyncio.shield(runtime.spawn(runtime.in_database(self._store_answer, outcome, calls)))

    def _store_request(self, paragraphs: Iterator[str]) -> None:
        body = json.dumps(_without_secrets(self.body), ensure_ascii=False).encode(errors="backslashreplace")
        with tenant_scope(self.record.tenant_id):
            gateway_records.store_request(self.record, body=body, text="\n\n".join(paragraphs))

    def _store_answer(self, outcome: str, calls: list[dict[str, str]]) -> None:
        with tenant_scope(self.record.tenant_id):
            gateway_records.store_answer(
                self.record,
                outcome=outcome,
                content="".join(self.texts["content"]),
                reasoning="".join(self.texts["reasoning"]),
                tool_calls=calls,
            )


def _paragraphs(request: ModelRequest) -> Iterator[str]:
    for each in request.messages:
        yield f"[{each.role}]\n{each.message.content}"
        for call in each.message.tool_calls:
            yield f"[calls {call.name}]\n{call.arguments}"
        for file in each.files:
            try:
                yield f"[picture {file.filename}]" if file.is_picture else file.quoted()
            except Refusal:
                yield f"[file {file.filename}, whose text could not be read]"


def _without_secrets(body: Object) -> Object:
    cleared = {
        name: [
            {key: value for key, value in each.items() if key not in SECRETS} if type(each) is dict else each
            for each in body[name]
        ]
        for name in ("tools", "mcp_servers")
        if isinstance(body.get(name), list)
    }
    return body | cleared
