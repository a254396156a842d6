"""A request with no session: passed to the provider as it came, metered, and not stored."""

import asyncio
from dataclasses import dataclass, replace

from chat import calls, runtime
from chat.core.messages import Request, TextField, Usage
from chat.models import ModelCall
from chat.provider import Endpoint, ProviderError, Reply
from chat.provider.adapter import OnText
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import tenant_scope
from xsession.gateway import errors
from xsession.gateway.chat_request import Asked
from xsession.gateway.chat_response import Ending

PURPOSE = ModelCall.Purpose.TURN.value


@dataclass(frozen=True)
class PassThrough:
    actor: Actor
    profile: Profile
    endpoint: Endpoint
    asked: Asked

    async def __call__(self, on_text: OnText) -> Ending:
        asked, heard = self.asked, []
        # The parsed messages serve the estimate; the fields put the client's own in their place.
        as_sent = {name: asked.body[name] for name in ("messages", "tools") if name in asked.body}
        messages = tuple(said.message for said in asked.said)
        limit = asked.max_tokens or self.profile.max_output_tokens
        request = Request(messages, asked.tools, limit, asked.fields | as_sent)

        def hear(field: TextField, text: str) -> None:
            heard.append(text)
            on_text(field, text)

        try:
            reply = await calls.adapter().complete(self.endpoint, request, purpose=PURPOSE, on_text=hear)
        except asyncio.CancelledError:
            # The provider charges for an answer that the client walked away from.
            runtime.spawn(self._meter(request, Reply("".join(heard))))
            raise
        except ProviderError as error:
            if not (reason := finish_reason_of(error.code, error.message)):
                if error.partial:
                    await self._meter(request, error.partial)
                raise errors.from_provider(error.code, error.message, error.retry_after) from None
            reply = replace(error.partial or Reply(), finish_reason=reason)
        usage = await asyncio.shield(runtime.spawn(self._meter(request, reply)))
        return Ending(reply.finish_reason, usage, reply.tool_calls)

    async def _meter(self, request: Request, reply: Reply) -> Usage:
        with tenant_scope(self.actor.tenant_id):
            call = await runtime.in_database(
                calls.account,
                principal_id=self.actor.principal.id,
                profile=self.profile,
                purpose=PURPOSE,
                request=request,
                # A body of the client's making must teach nothing about a profile that others use.
                reply=replace(reply, quirks=self.endpoint.quirks),
            )
        return Usage(call.prompt_tokens, call.completion_tokens)


def finish_reason_of(code: str, message: str) -> str:
    """For a failure of ours that is an ordinary ending to OpenAI; otherwise empty."""
    if code == "empty_answer":
        return "length" if "output limit" in message else "stop"
    return code if code == "content_filter" else ""
