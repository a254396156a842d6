"""A request with no session: passed to the provider as it came, metered, and not stored."""

import asyncio
from dataclasses import dataclass

from chat import calls, runtime
from chat.core.messages import Request, Usage
from chat.models import ModelCall
from chat.provider.adapter import OnText
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.scoping import tenant_scope
from xsession.gateway import errors
from xsession.gateway.chat_request import ModelRequest
from xsession.gateway.chat_response import Ending

RECHECK_SECONDS = 2


@dataclass(frozen=True)
class PassThrough:
    actor: Actor
    profile: Profile
    asked: ModelRequest

    async def __call__(self, on_text: OnText) -> Ending:
        asked = self.asked
        # The parsed messages serve the estimate; the fields put the client's own in their place.
        as_sent = {name: asked.body[name] for name in ("messages", "tools") if name in asked.body}
        messages = tuple(said.message for said in asked.messages)
        limit = asked.max_tokens or self.profile.max_output_tokens
        request = Request(messages, asked.tools, limit, asked.fields | as_sent)

        payer, barred = calls.Payer(self.actor.principal.id, ModelCall.Purpose.TURN), asyncio.Event()
        with tenant_scope(self.actor.tenant_id):
            watching = asyncio.create_task(self._watch_access(barred))
            try:
                # A body of the client's making must teach nothing about a profile that others use.
                called = await calls.call_model(
                    payer, self.profile, request, on_text=on_text, stop=barred, learn=False
                )
            finally:
                watching.cancel()
        usage = Usage(called.usage.prompt_tokens, called.usage.completion_tokens)
        if called.reply:
            return Ending(called.reply.finish_reason, usage, called.reply.tool_calls)
        if called.error is None:
            raise forbidden("This member may no longer use models here.")
        if reason := finish_reason_of(called.error.code, called.error.message):
            return Ending(reason, usage, called.error.partial.tool_calls if called.error.partial else ())
        raise errors.from_provider(called.error.code, called.error.message, called.error.retry_after)

    async def _watch_access(self, barred: asyncio.Event) -> None:
        """Ends the call of a member who is removed while it streams."""
        try:
            while True:
                await asyncio.sleep(RECHECK_SECONDS)
                await runtime.unlocked(calls.require_may_call, self.actor.principal.id)
        except Refusal:
            barred.set()


def finish_reason_of(code: str, message: str) -> str:
    """For a failure of ours that is an ordinary ending to OpenAI; otherwise empty."""
    if code == "empty_answer":
        return "length" if "output limit" in message else "stop"
    return code if code == "content_filter" else ""
