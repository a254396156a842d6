"""A request with no session: passed to the provider, metered, and stored only by `recording.py`."""

import asyncio
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from chat import calls, runtime
from chat.core.messages import Message, Request, ToolCall
from chat.models import ModelCall
from chat.provider.adapter import OnText
from chat.stream import suspensions
from chat.turns.gateway.client_files import in_file_thread
from chat.turns.gateway.client_history import split_system
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.scoping import tenant_scope
from xsession.gateway import carried_state, errors
from xsession.gateway.answer import Ending, usage_of
from xsession.gateway.model_request import ModelRequest

RECHECK_SECONDS = 2


@dataclass(frozen=True)
class PassThrough:
    actor: Actor
    profile: Profile
    request: ModelRequest

    async def __call__(self, on_text: OnText) -> Ending:
        request = self._as_sent() if goes_as_sent(self.request, self.profile) else await self._translated()
        payer, barred = calls.Payer(self.actor.principal.id, ModelCall.Purpose.TURN), asyncio.Event()
        with tenant_scope(self.actor.tenant_id), suspensions.watching(self.actor.tenant_id, barred):
            watching = asyncio.create_task(self._watch_access(barred))
            try:
                # A body of the client's making must teach nothing about a profile that others use.
                called = await calls.call_model(
                    payer, self.profile, request, on_text=on_text, stop=barred, learn=False
                )
            finally:
                watching.cancel()
            if not (called.reply or called.error):
                await runtime.unlocked(calls.require_may_call, self.actor.principal.id)  # says why
        usage = usage_of(called.usage)
        if reply := called.reply:
            state = carried_state.pack(reply, str(self.profile.id))
            return Ending(reply.finish_reason, usage, tuple(self._with_unique_ids(reply.tool_calls)), state)
        if called.error is None:
            raise forbidden("This member may no longer use models here.")
        if reason := errors.finish_reason_of(called.error.code, called.error.message):
            return Ending(reason, usage)
        raise errors.from_provider(called.error.code, called.error.message, called.error.retry_after)

    def _as_sent(self) -> Request:
        """The client's own words take the place of the messages, which then serve only the estimate."""
        given = self.request
        messages = tuple(Message("user", each.message.content) for each in given.messages)
        fields = given.fields | (given.as_sent or {})
        return Request(messages, given.tools, self._limit(), fields, headers=given.headers)

    async def _translated(self) -> Request:
        given, same = self.request, self.request.protocol == self.profile.protocol
        system, history = split_system(given.messages)
        messages = [Message("system", system)] if system else []
        for each in history:
            pictures = tuple(file.source for file in each.files if file.is_picture)
            documents = [await in_file_thread(file.quoted) for file in each.files if not file.is_picture]
            content = "\n\n".join(filter(None, [*documents, each.message.content]))
            messages.append(replace(each.message, content=content, images=pictures))
        # A history that has grown will be sent again. For a lone question, a cache's writing only costs.
        goes_on = given.tools or any(each.role == "assistant" for each in history)
        return Request(
            tuple(messages),
            given.tools,
            self._limit(),
            given.session_fields if same else {},
            given.sampling,
            given.tool_choice,
            given.response_format,
            stable_messages=len(messages) if goes_on else 0,
            headers=given.headers if same else {},
        )

    def _limit(self) -> int | None:
        return self.request.max_tokens or self.profile.max_output_tokens

    def _with_unique_ids(self, made: Sequence[ToolCall]) -> Iterator[ToolCall]:
        """Replaces repeated call ids. Some providers number each answer's calls from the start."""
        taken = {call.id for each in self.request.messages for call in each.message.tool_calls}
        for call in made:
            yield replace(call, id=f"call_{secrets.token_hex(12)}") if call.id in taken else call
            taken.add(call.id)

    async def _watch_access(self, barred: asyncio.Event) -> None:
        """Ends the call of a member who is removed while it streams."""
        try:
            while True:
                await asyncio.sleep(RECHECK_SECONDS)
                await runtime.unlocked(calls.require_may_call, self.actor.principal.id)
        except Refusal:
            barred.set()


def goes_as_sent(request: ModelRequest, profile: Profile) -> bool:
    return request.protocol == profile.protocol and request.as_sent is not None
