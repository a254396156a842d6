"""A title for a conversation that has none: the model's, or else its first words."""

import asyncio
import contextlib
import re

from chat import calls, runtime
from chat.context.summariser import profiles_for
from chat.conversations import ledger
from chat.core.messages import Message as CoreMessage
from chat.core.messages import Request
from chat.index.writer import index_title
from chat.jobs import leases, queue
from chat.jobs.kinds import Kind, Running, register
from chat.models import Conversation, Job, Message, ModelCall
from chat.provider import Reply
from chat.stream import events
from profiles.tenants.errors import Refusal

JOB = "title"
LONGEST = 70
EXCERPT = 1000
SECONDS = 30
PROMPT = (
    "Write a title of at most six words for a conversation that opens with the message below. "
    "Use the message's language. Reply with the title alone.\n\nMessage:\n"
)
DECORATION = re.compile(r"^[\s#*_`\"'“«]*(?:title\s*:)?[\s*_`\"'“«]*|[\s*_`\"'”».。]+$", re.IGNORECASE)


def give_title(conversation: Conversation, *, ask_model: bool) -> None:
    # A gateway's client shows no title of ours, and often never comes back.
    if not ask_model or conversation.client:
        _set_title(conversation, "")
    elif not Job.objects.filter(kind=JOB, conversation=conversation).exists():
        queue.enqueue(kind=JOB, subject_id=conversation.id, conversation=conversation, holds_slot=False)


def title_from_reply(reply: Reply) -> str:
    """The title in a reply, or nothing if the model answered the message or rambled."""
    text = reply.content.strip()
    if reply.finish_reason == "length" or "\n" in text or len(text) > 2 * LONGEST:
        return ""
    title = " ".join(DECORATION.sub("", text).split())
    return title if len(title) <= LONGEST else ""


def first_words(text: str) -> str:
    words = " ".join(text.split())
    if len(words) <= LONGEST:
        return words
    whole_words = words[:LONGEST].rpartition(" ")[0]
    return (whole_words if len(whole_words) > LONGEST // 2 else words[: LONGEST - 1]) + "…"


def _opening(conversation: Conversation) -> str:
    first = ledger.path(conversation).filter(role=Message.Role.USER).values_list("content", flat=True).first()
    return (first or "").strip()[:EXCERPT]


def _set_title(conversation: Conversation, title: str) -> None:
    if conversation.title or conversation.status != Conversation.Status.ACTIVE:
        return
    conversation.title = title or first_words(_opening(conversation))
    conversation.save(update_fields=["title"])
    index_title(conversation)
    events.emit(conversation, "conversation.updated", conversation)


def _begin(job: Job, conversation: Conversation) -> Conversation:
    return conversation


async def _run(running: Running, conversation: Conversation) -> None:
    title = ""
    with contextlib.suppress(Refusal, TimeoutError):
        _, profile = await runtime.unlocked(profiles_for, conversation)
        opening = await runtime.unlocked(_opening, conversation)
        request = Request((CoreMessage("user", PROMPT + opening),), max_output_tokens=256)
        payer = calls.Payer.of(conversation, ModelCall.Purpose.TITLE)
        async with asyncio.timeout(SECONDS):
            reply = (await calls.call_model(payer, profile, request, stop=running.stop)).reply
        title = title_from_reply(reply) if reply else ""
    await leases.write(running, _store, running.job, title)


def _store(conversation: Conversation, job: Job, title: str) -> None:
    _set_title(conversation, title)
    queue.finish(job)


register(Kind(JOB, begin=_begin, run=_run, abandon=lambda job, conversation: _set_title(conversation, "")))
