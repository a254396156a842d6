"""A gateway request with a session: stores what is new in its history, and starts a turn on it.

It matches and prepares with no lock held, and then writes a batch in one short transaction. If the
conversation has changed in between, it starts over.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from chat import runtime
from chat.actions.conversations import change_settings, create_conversation
from chat.actions.messages import NewMessage, add_message, move_head, prepare_message
from chat.context import admission
from chat.context.budgets import budget_of
from chat.context.client_request import ClientRequest
from chat.conversations import ledger
from chat.conversations.access import lock_active_conversation, own_conversations
from chat.core.injected import is_agent_compaction
from chat.core.request import verbatim_limit, verbatim_size
from chat.files import attachments
from chat.files.uploads import Received
from chat.models import Conversation, Event, Job, Message, Turn
from chat.turns.gateway import client_history, marks, matching, placing
from chat.turns.gateway.client_files import ClientFile, in_file_thread
from chat.turns.gateway.client_history import ClientMessage
from chat.turns.gateway.matching import Match
from chat.turns.start import queue_turn
from chat.turns.stop import stop_turn
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.models import Principal

BATCH = 100
POLL_SECONDS = 0.1
SIZE_SETTINGS = {
    "user": "XSESSION_MAX_MESSAGE_BYTES",
    "assistant": "XSESSION_MAX_ANSWER_BYTES",
    "tool": "XSESSION_MAX_TOOL_RESULT_BYTES",
}


@dataclass(frozen=True)
class StartedTurn:
    conversation_id: UUID
    turn_id: UUID
    after_event: int
    after_seq: int


@dataclass(frozen=True)
class _Plan:
    last_seqs: dict[UUID, int]
    """Of the session's conversations, from before the history was matched."""
    match: Match | None
    conversation: Conversation
    """As it will be when the turn starts. It is never saved."""
    places: list[int]
    """Those of the client's messages that are to be stored, in order."""


class _Busy(Exception):
    """The conversation has another writer."""


class Exchange:
    def __init__(
        self,
        actor: Actor,
        profile: Profile,
        messages: Sequence[ClientMessage],
        client: ClientRequest,
        *,
        session_id: str,
        is_retry: bool = False,
        find_rules: bool | None = None,
    ) -> None:
        self.actor, self._profile, self._client = actor, profile, client
        self._session_id, self._is_retry, self._find_rules = session_id, is_retry, find_rules
        self._system, self._history = client_history.split_system(messages)
        self._keep_agent_context()
        self._files: dict[str, Received] = {}
        self._received = ExitStack()
        self._rest: _Plan | None = None
        if not self._history:
            problem = "With X-Session-Id, a request needs a message besides the system prompt."
            raise invalid("messages", problem)

    async def start(self) -> StartedTurn:
        """Starts the turn, or finds the one that the same request started. Waits for any other to end."""
        deadline = time.monotonic() + settings.XSESSION_SILENCE_SECONDS
        try:
            while True:
                try:
                    if started := await self._advance():
                        return started
                except _Busy:
                    await asyncio.sleep(POLL_SECONDS)
                if not self._rest and time.monotonic() > deadline:
                    message = "This conversation is busy with another request."
                    raise Refusal("conversation_busy", message, status=409)
        finally:
            if self._files:
                await runtime.in_database(self._received.close)

    async def _advance(self) -> StartedTurn | None:
        plan: _Plan | StartedTurn | None
        plan, self._rest = self._rest, None
        if plan is None:
            plan = await runtime.unlocked(self._plan)
        if not isinstance(plan, _Plan):
            return plan
        for file in chain.from_iterable(self._history[at].files for at in plan.places[:BATCH]):
            if file.name not in self._files:
                await in_file_thread(self._receive, file)
        prepared = await runtime.unlocked(self._prepare, plan)
        return await runtime.in_database(self._write, plan, prepared)

    def _keep_agent_context(self) -> None:
        """An agent's opening context joins the system prompt if it fits, so that no summary replaces it."""
        context, history = client_history.split_agent_context(self._history)
        if context and history:
            system = f"{self._system}\n\n{context}".lstrip()
            if verbatim_size(system, []) <= verbatim_limit(budget_of(Conversation(), self._profile)):
                self._system, self._history = system, history

    def _candidates(self) -> QuerySet[Conversation]:
        active = own_conversations(self.actor).filter(status=Conversation.Status.ACTIVE)
        return active.filter(session_id=self._session_id)

    def _plan(self) -> _Plan | StartedTurn | None:
        candidates = self._candidates()
        last_seqs = dict(candidates.values_list("pk", "last_seq"))
        if marks.catch_up(candidates):
            return None
        conversation = Conversation(tenant_id=self.actor.tenant_id, owner=self.actor.principal)
        while match := matching.find(candidates, self._history):
            if (found := candidates.filter(pk=match.conversation_id).first()) is None:
                return None
            if started := self._started_before(found):
                return started
            if placing.may_go_on(found, self._history, match):
                self._require_free(found, match)
                conversation = found
                break
            candidates = candidates.exclude(pk=found.pk)
        for name, value in self._settings(conversation).items():
            setattr(conversation, name, value)
        conversation.client = self._client.stored()
        return _Plan(last_seqs, match, conversation, placing.to_store(self._history, match))

    def _started_before(self, conversation: Conversation) -> StartedTurn | None:
        """The same request joins its live turn. After that, only a declared retry gets the same answer."""
        last = ClientRequest.of(conversation)
        if not (last and last.digest == self._client.digest and (turn := conversation.last_turn)):
            return None
        if not (turn.status in Turn.LIVE or (self._is_retry and turn.status == Turn.Status.COMPLETED)):
            return None
        began = Event.objects.filter(conversation=conversation, type="turn.started").order_by("-seq")
        event = began.values_list("seq", "subject_id").first()
        after = event[0] - 1 if event and event[1] == turn.id else conversation.last_event
        return StartedTurn(conversation.id, turn.id, after, _last_question(conversation))

    def _require_free(self, conversation: Conversation, match: Match) -> None:
        """Raises `_Busy` if it has a writer. Stops a turn whose answer this client has cut short."""
        if not _has_writer(conversation):
            return
        moved_on = match.length < len(self._history) and match.seq == _last_question(conversation)
        if conversation.last_turn_id and conversation.client and moved_on:
            stop_turn(actor=self.actor, turn_id=conversation.last_turn_id)
        raise _Busy

    def _settings(self, conversation: Conversation) -> dict[str, Any]:
        # A system prompt that was set in the portal stays, unless the client has one of its own.
        system = self._system or ("" if conversation.client else conversation.system_prompt)
        chosen = {} if self._find_rules is None else {"find_rules": self._find_rules}
        return {"profile_id": self._profile.id, "system_prompt": system, **chosen}

    def _receive(self, file: ClientFile) -> None:
        self._files[file.name] = self._received.enter_context(file.receive(self.actor.tenant_id))

    def _prepare(self, plan: _Plan) -> list[NewMessage]:
        prepared, unseen = [], plan.match.unseen if plan.match else ()
        for at in plan.places[:BATCH]:
            given = self._history[at].message
            setting = SIZE_SETTINGS[given.role]
            ledger.check_size(given.content, what="message", code="message_too_large", setting=setting)
            files = [self._files[file.name] for file in self._history[at].files]
            row = ledger.new_message(
                plan.conversation,
                role=given.role,
                content=given.content,
                tool_calls=[ledger.stored_call(call) for call in given.tool_calls],
                tool_call_id=given.tool_call_id,
                attachments=[
                    {"id": str(plan.conversation.id), "name": f.name, "kind": f.kind} for f in files
                ],
            )
            if at == len(self._history) - 1 and given.role == "user":
                admission.admit_message(plan.conversation, self._profile, row)
            new = prepare_message(plan.conversation, row)
            # What stands in for older messages is the client's summary, not the user's word.
            # Where it is an agent's that we know, the finder tells the two apart itself.
            is_summary = at in unseen and not is_agent_compaction(given.content)
            prepared.append(replace(new, rules=()) if is_summary else new)
        if plan.match:
            ids = placing.stored_call_ids(self._history, plan.match)
            for new in takewhile(lambda new: new.row.role == Message.Role.TOOL, prepared):
                new.row.tool_call_id = ids.get(new.row.tool_call_id, new.row.tool_call_id)
        return prepared

    @transaction.atomic
    def _write(self, plan: _Plan, prepared: Sequence[NewMessage]) -> StartedTurn | None:
        conversation = self._lock(plan, plan.match) if plan.match else self._create(plan)
        if conversation is None:
            return None
        for at, new in zip(plan.places, prepared, strict=False):
            new.row.conversation_id = conversation.id
            keys = [attachments.store(conversation, self._files[f.name]).key for f in self._history[at].files]
            add_message(conversation, new if conversation.find_rules else replace(new, rules=()), keys)
        if rest := plan.places[len(prepared) :]:
            done = max(plan.places[: len(prepared)]) + 1
            match = Match(
                conversation.id, conversation.last_seq, done, plan.match.unseen if plan.match else ()
            )
            self._rest = _Plan({conversation.id: conversation.last_seq}, match, plan.conversation, rest)
            return None
        turn = queue_turn(self.actor, conversation, self._profile, client=plan.conversation.client)
        return StartedTurn(conversation.id, turn.id, conversation.last_event, conversation.last_seq)

    def _create(self, plan: _Plan) -> Conversation | None:
        """Makes the conversation, unless the session has gained one, which may be from the same request."""
        Principal.objects.select_for_update(no_key=True).get(pk=self.actor.principal.id)
        if not set(self._candidates().values_list("pk", flat=True)) <= plan.last_seqs.keys():
            return None
        values = {"session_id": self._session_id, **self._settings(plan.conversation)}
        return create_conversation(actor=self.actor, values=values)

    def _lock(self, plan: _Plan, match: Match) -> Conversation | None:
        """Locks the matched conversation and moves its head, unless it has changed since the match."""
        conversation = lock_active_conversation(actor=self.actor, conversation_id=match.conversation_id)
        unchanged = conversation.last_seq == plan.last_seqs.get(conversation.id)
        if (
            not unchanged
            or _has_writer(conversation)
            or not placing.may_go_on(conversation, self._history, match)
        ):
            return None
        move_head(conversation, placing.message_at(match))
        wanted = self._settings(conversation)
        if changes := {name: value for name, value in wanted.items() if getattr(conversation, name) != value}:
            change_settings(self.actor, conversation, changes)
        return conversation


def _has_writer(conversation: Conversation) -> bool:
    return Job.objects.filter(conversation=conversation, holds_slot=True).exists()


def _last_question(conversation: Conversation) -> int:
    """The `seq` of the message that the last turn answers."""
    earlier = ledger.path(conversation).exclude(turn__in=[conversation.last_turn_id])
    return earlier.values_list("seq", flat=True).last() or 0
