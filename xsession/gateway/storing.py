"""A request with a session: store what is new in its history, and start a turn on it."""

from dataclasses import dataclass
from enum import Enum
from itertools import accumulate, chain
from uuid import UUID

from django.db import transaction

from chat.actions.conversations import change_settings, create_conversation
from chat.actions.messages import move_head
from chat.context import admission, rules
from chat.context.client_request import ClientRequest
from chat.conversations import ledger, tree
from chat.conversations.access import lock_active_conversation, own_conversations
from chat.files import attachments
from chat.models import Conversation, Event, Job, Message, Turn
from chat.turns.start import queue_turn
from chat.turns.stop import stop_turn
from profiles.models import Profile
from profiles.tenants.actor import Actor
from profiles.tenants.errors import invalid
from xsession.gateway import history, parts
from xsession.gateway.chat_request import Asked, Said, check_results

BATCH = 100
LIMITS = {
    "user": "XSESSION_MAX_MESSAGE_BYTES",
    "assistant": "XSESSION_MAX_ANSWER_BYTES",
    "tool": "XSESSION_MAX_TOOL_RESULT_BYTES",
}


class Again(Enum):
    NOW = "part of the work is done"
    LATER = "the conversation has a writer"


@dataclass(frozen=True)
class Started:
    conversation_id: UUID
    turn_id: UUID
    after_event: int
    after_seq: int


class Exchange:
    def __init__(self, actor: Actor, profile: Profile, asked: Asked, *, session_id: str, retry: bool) -> None:
        check_results(asked.said)
        self.actor, self._profile, self._retry = actor, profile, retry
        self._client = ClientRequest(asked.digest, asked.tools, asked.fields, asked.max_tokens)
        self._session_id = session_id
        self._system = "\n\n".join(
            said.message.content for said in asked.said if said.message.role == "system"
        )
        self._said = [said for said in asked.said if said.message.role != "system" and _digest("", said)]
        self._digests = list(accumulate(self._said, _digest, initial=""))[1:]
        if not self._said:
            raise invalid(
                "messages", "With X-Session-Id, a request needs a message besides the system prompt."
            )

    def advance(self) -> Started | Again:
        """One short step, so that a long new history holds up no other writer."""
        candidates = own_conversations(self.actor).filter(
            session_id=self._session_id, status=Conversation.Status.ACTIVE
        )
        if history.catch_up(candidates):
            return Again.NOW
        with transaction.atomic():
            match = history.longest_match(candidates, self._digests)
            if match is None:
                values = {"session_id": self._session_id, "profile_id": self._profile.id}
                return self._go_on(create_conversation(actor=self.actor, values=values), 0)
            conversation = lock_active_conversation(actor=self.actor, conversation_id=match.conversation_id)
            busy = Job.objects.filter(conversation=conversation, holds_slot=True).exists()
            if same := self._answered_already(conversation, match, busy):
                return same
            if busy:
                self._stop_if_abandoned(conversation, match)
                return Again.LATER
            move_head(conversation, Message.objects.get(conversation=conversation, seq=match.seq))
            return self._go_on(conversation, match.length)

    def _answered_already(
        self, conversation: Conversation, match: history.Match, busy: bool
    ) -> Started | None:
        """The same request joins its live turn. After that, only a declared retry gets the same answer."""
        turn, last = conversation.last_turn, ClientRequest.of(conversation)
        if not (turn and last and last.digest == self._client.digest):
            return None
        if not (turn.status in Turn.LIVE if busy else self._retry and turn.status == Turn.Status.COMPLETED):
            return None
        began = Event.objects.filter(conversation=conversation, type="turn.started").order_by("-seq")
        event = began.values_list("seq", "subject_id").first()
        after = event[0] - 1 if event and event[1] == turn.id else conversation.last_event
        return Started(conversation.id, turn.id, after, self._last_asked(conversation))

    def _last_asked(self, conversation: Conversation) -> int:
        earlier = ledger.path(conversation).exclude(turn__in=[conversation.last_turn_id])
        return earlier.values_list("seq", flat=True).last() or 0

    def _stop_if_abandoned(self, conversation: Conversation, match: history.Match) -> None:
        """The client has gone on from the question that is being answered: it has cut that answer short."""
        turn = conversation.last_turn
        moved_on = match.length < len(self._said) and match.seq == self._last_asked(conversation)
        if turn and conversation.client and moved_on:
            stop_turn(actor=self.actor, turn_id=turn.id)

    def _go_on(self, conversation: Conversation, known: int) -> Started | Again:
        # A system prompt that was set in the portal stays, unless the client has one of its own.
        system = self._system or ("" if conversation.client else conversation.system_prompt)
        if (conversation.profile_id, conversation.system_prompt) != (self._profile.id, system):
            changes = {"profile_id": self._profile.id, "system_prompt": system}
            change_settings(self.actor, conversation, changes)
        conversation.client = self._client.stored()
        call_ids = self._stored_call_ids(conversation, known)
        for said in self._said[known : known + BATCH]:
            self._append(conversation, said, call_ids)
            call_ids = call_ids if said.message.role == "tool" else {}
        if known + BATCH < len(self._said):
            return Again.NOW
        turn = queue_turn(self.actor, conversation, self._profile, client=conversation.client)
        return Started(conversation.id, turn.id, conversation.last_event, conversation.last_seq)

    def _stored_call_ids(self, conversation: Conversation, known: int) -> dict[str, str]:
        """By the client's id, for results that answer a step which the ledger has."""
        if known == len(self._said) or self._said[known].message.role != "tool" or conversation.head is None:
            return {}
        theirs = next(said.message for said in reversed(self._said[:known]) if said.message.role != "tool")
        earlier = chain.from_iterable(tree.ancestry(conversation.head, batch=20))
        ours = history.calls_for_client(next(row for row in earlier if row.role != Message.Role.TOOL))
        return {call.id: stored["id"] for call, stored in zip(theirs.tool_calls, ours, strict=False)}

    def _append(self, conversation: Conversation, said: Said, call_ids: dict[str, str]) -> None:
        given = said.message
        ledger.check_size(given.content, what="message", code="message_too_large", setting=LIMITS[given.role])
        message = ledger.new_message(
            conversation,
            role=given.role,
            content=given.content,
            tool_calls=[ledger.stored_call(call) for call in given.tool_calls],
            tool_call_id=call_ids.get(given.tool_call_id, given.tool_call_id),
        )
        stored = [
            attachments.store(conversation, parts.file_of(conversation.tenant_id, part)).key
            for part in said.files
        ]
        attachments.give(conversation, message, stored)
        if said is self._said[-1] and given.role == "user":
            admission.admit_message(conversation, self._profile, message)
        ledger.append(conversation, message)
        rules.record_rules(conversation, message, rules.find_in(conversation, message))


def _digest(before: str, said: Said) -> str:
    message = said.message
    if said.files and message.role != "user":
        raise invalid("messages", "Only a user's message may hold more than text.")
    calls = ((call.name, call.arguments) for call in message.tool_calls)
    return history.extend(before, message.role, message.content, calls, [*map(parts.name_of, said.files)])
