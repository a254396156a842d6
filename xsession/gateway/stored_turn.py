"""Gives a client the turn that its request started. The turn goes on if the client leaves."""

import asyncio
import uuid
from typing import Any

from django.conf import settings

from chat import runtime
from chat.core.messages import TextField, ToolCall
from chat.models import Conversation, Message, Turn
from chat.provider.adapter import OnText
from chat.stream.events import Change
from chat.stream.feed import Feed, Frame
from chat.turns.gateway import marks
from chat.turns.gateway.exchange import Exchange, StartedTurn
from profiles.tenants.errors import not_found
from profiles.tenants.scoping import tenant_scope
from profiles.tenants.suspension import require_not_suspended
from xsession.gateway import errors
from xsession.gateway.answer import Ending, usage_of
from xsession.server import draining

CHECK_SECONDS = 2
FIELDS: tuple[TextField, ...] = ("reasoning", "content")


async def answer_with_turn(exchange: Exchange, headers: dict[str, str], on_text: OnText) -> Ending:
    """Puts the conversation's and the turn's ids into `headers`, as soon as they are known."""
    with tenant_scope(exchange.actor.tenant_id):
        started = await exchange.start()
        headers |= {"X-Conversation-Id": str(started.conversation_id), "X-Turn-Id": str(started.turn_id)}
        viewer = _TurnViewer(started, on_text)
        feed = Feed(started.conversation_id, exchange.actor.principal.id, viewer)
        feeding = asyncio.create_task(feed.run(started.after_event))
        feeding.add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            return await viewer.ending()
        finally:
            feeding.cancel()


class _TurnViewer:
    """Views the turn's feed, and reads its end from the database, so a feed that fails costs only time."""

    def __init__(self, started: StartedTurn, on_text: OnText) -> None:
        self._started, self._on_text = started, on_text
        self._sent: dict[tuple[str, str], int] = {}
        self._ended = asyncio.Event()

    async def send(self, frame: Frame) -> None:
        if frame["type"] == "delta" and frame["turn"] == str(self._started.turn_id):
            self._give(frame["message"], frame["field"], frame["text"], frame["offset"])

    async def show(self, change: Change) -> Any:
        row, turn_id = change.subject, self._started.turn_id
        if change.type == "message.created" and (row.turn_id, row.role) == (turn_id, Message.Role.ASSISTANT):
            for field in FIELDS:
                self._give(str(row.id), field, getattr(row, field))
        elif change.type == "turn.ended" and row.id == turn_id:
            self._ended.set()
        return row

    def show_text(self, text: str, *, whole: bool) -> str:
        return text

    def _give(self, message: str, field: TextField, text: str, offset: int = 0) -> None:
        sent = self._sent.get((message, field), 0)
        if offset <= sent < offset + len(text):
            follows_a_step = not sent and any(name == field for _, name in self._sent)
            self._on_text(field, "\n\n" * follows_a_step + text[sent - offset :])
            self._sent[message, field] = offset + len(text)

    async def ending(self) -> Ending:
        while True:
            waiting = asyncio.create_task(self._ended.wait())
            try:
                await asyncio.wait([waiting], timeout=CHECK_SECONDS)
            finally:
                waiting.cancel()
            turn, steps, calls = await runtime.in_database(self._read)
            if turn.status not in Turn.LIVE:
                break
            if (
                turn.status == Turn.Status.QUEUED
                and draining.begun.is_set()
                and not settings.XSESSION_SCALED_OUT
            ):
                raise draining.refusal()
        for step in steps:
            for field in FIELDS:
                self._give(str(step.id), field, getattr(step, field))
        reason = turn.finish_reason if turn.finish_reason in ("tool_calls", "stop") else "length"
        if turn.error_code and not (reason := errors.finish_reason_of(turn.error_code, turn.error_message)):
            raise errors.from_provider(turn.error_code, turn.error_message)
        # Ids of our own, since some providers repeat theirs. A retry gets the same ones.
        theirs = (
            ToolCall(f"call_{uuid.uuid5(turn.id, str(at)).hex}", call["name"], call["arguments"])
            for at, call in enumerate(calls if reason == "tool_calls" else ())
        )
        return Ending(reason, usage_of(turn), tuple(theirs))

    def _read(self) -> tuple[Turn, list[Message], list[dict[str, Any]]]:
        found = Turn.objects.filter(pk=self._started.turn_id, conversation__status=Conversation.Status.ACTIVE)
        turn = found.select_related("tenant").first()
        if turn is None:
            raise not_found("conversation")
        require_not_suspended(turn.tenant)
        if turn.status in Turn.LIVE:
            return turn, [], []
        later = Message.objects.filter(conversation_id=turn.conversation_id, seq__gt=self._started.after_seq)
        steps = list(later.filter(turn=turn, role=Message.Role.ASSISTANT).order_by("seq"))
        return turn, steps, marks.calls_for_client(steps[-1]) if steps else []
