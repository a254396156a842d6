"""A foreign tree as our rows: numbered in order of time, with every tool result after its call."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from archive.imports.foreign import BadConversation, Bit, Foreign, Node
from archive.moves.finding_rules import RuleFinder
from chat.conversations import ledger
from chat.core.tokens import estimate_message
from chat.files import attachments
from chat.files.extraction import tidy_name
from chat.models import Attachment, Conversation, Message, Rule


@dataclass
class Rows:
    messages: list[Message] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    attachments: list[tuple[Attachment, bytes]] = field(default_factory=list)
    """Each with its text, which is not stored yet."""


@dataclass(frozen=True)
class _Branch:
    """Where a branch stands after one of its nodes."""

    time: datetime
    last: Message | None = None
    open_calls: tuple[dict[str, Any], ...] = ()
    reasoning: tuple[Bit, ...] = ()
    """Of a node that had nothing else. It goes to the next answer."""


def arrange(conversation: Conversation, foreign: Foreign) -> Rows:
    """Also sets the conversation's times, head and counters."""
    times = [node.time for node in foreign.nodes if node.time]
    conversation.created_at = foreign.time or min(times, default=conversation.created_at)
    arranger, ends = _Arranger(conversation), dict[str, _Branch]()
    known, children = {node.key for node in foreign.nodes}, defaultdict(list)
    for place, node in enumerate(foreign.nodes):
        children[node.parent if node.parent in known else None].append((place, node))
    start = _Branch(conversation.created_at)
    ready = [(node.time or start.time, place, node, start) for place, node in children.pop(None, [])]
    heapq.heapify(ready)
    while ready:
        time, _, node, before = heapq.heappop(ready)
        ends[node.key] = after = arranger.add(node, replace(before, time=time), last=node.key not in children)
        for place, child in children.pop(node.key, []):
            heapq.heappush(ready, (child.time or time, place, child, after))
    if children:
        raise BadConversation("Some of its messages are their own ancestors.")
    if not arranger.rows.messages:
        raise BadConversation("It has no messages.")
    return arranger.finish(ends.get(foreign.current, start).last or arranger.rows.messages[-1])


def _notes(node: Node) -> list[Bit]:
    """Says in the message which of its files could not be imported."""
    here = {bit.name for bit in node.bits if bit.kind == "file" and bit.text.strip()}
    empty = [bit.name for bit in node.bits if bit.kind == "file" and bit.name and not bit.text.strip()]
    names = [*node.absent, *(name for name in empty if name not in node.absent)]
    kind: Literal["user", "text"] = "user" if any(bit.kind == "user" for bit in node.bits) else "text"
    return [
        Bit(kind, f"[{tidy_name(name)} was attached, and was not imported]")
        for name in names
        if name not in here
    ]


class _Arranger:
    def __init__(self, conversation: Conversation) -> None:
        self.rows, self._conversation = Rows(), conversation
        self._open: Message | None = None
        self._place = {"tenant_id": conversation.tenant_id, "conversation_id": conversation.id}

    def add(self, node: Node, before: _Branch, *, last: bool) -> _Branch:
        bits = [
            *before.reasoning,
            *(bit for bit in node.bits if bit.text.strip() or bit.kind in ("call", "result")),
            *_notes(node),
        ]
        if not last and all(bit.kind == "reasoning" for bit in bits):
            return replace(before, reasoning=tuple(bits))
        self._branch, self._node, self._open = replace(before, reasoning=()), node, None
        for bit in bits:
            if bit.kind == "result":
                self._result(bit)
            elif bit.kind == "call":
                self._call(bit)
            elif bit.kind == "file":
                self._file(bit)
            else:
                message = self._message("user" if bit.kind == "user" else "assistant", speaks=True)
                name = "reasoning" if bit.kind == "reasoning" else "content"
                setattr(message, name, "\n\n".join(filter(None, [getattr(message, name), bit.text])))
        return self._branch

    def _message(self, role: str, *, speaks: bool = False) -> Message:
        """The one that is being filled, if the next bit belongs in it."""
        message = self._open
        if message is None or message.role != role or role == "tool" or (speaks and message.tool_calls):
            branch = self._branch
            message = self._open = Message(
                **self._place,
                seq=len(self.rows.messages) + 1,
                parent_id=branch.last.id if branch.last else None,
                role=role,
                model=self._node.model[:200] if role == "assistant" else "",
                created_at=branch.time,
                on_path=False,
            )
            self.rows.messages.append(message)
            self._branch = replace(
                branch, last=message, open_calls=branch.open_calls if role == "tool" else ()
            )
        return message

    def _call(self, bit: Bit) -> None:
        step = self._message("assistant")
        call_id = bit.call_id[:200] or f"call_{step.seq}_{len(step.tool_calls)}"
        call = {"id": call_id, "name": bit.name[:200] or "tool", "arguments": bit.text or "{}", "extra": {}}
        step.tool_calls.append(call)
        self._branch = replace(self._branch, open_calls=(*self._branch.open_calls, call))

    def _result(self, bit: Bit) -> None:
        if not self._branch.open_calls:
            self._call(replace(bit, text=""))
        waiting = self._branch.open_calls
        call = next((call for call in waiting if call["id"] == bit.call_id), waiting[0])
        result = self._message("tool")
        result.content, result.tool_call_id = bit.text, call["id"]
        self._branch = replace(self._branch, open_calls=tuple(each for each in waiting if each is not call))

    def _file(self, bit: Bit) -> None:
        message, data = self._message("user"), bit.text.encode()
        attachment = Attachment(
            **self._place,
            message_id=message.id,
            name=tidy_name(bit.name),
            kind=Attachment.Kind.DOCUMENT,
            media_type="text/plain",
            size=len(data),
            characters=len(bit.text),
        )
        message.attachments.append(attachments.listed(attachment))
        self.rows.attachments.append((attachment, data))

    def finish(self, head: Message) -> Rows:
        conversation, rows, wanted = self._conversation, self.rows, head.id
        for message in reversed(rows.messages):
            message.tokens = estimate_message(ledger.to_core(message))
            if message.id == wanted:
                message.on_path, wanted = True, message.parent_id or message.id
        finder = RuleFinder(conversation)
        rows.rules = [rule for message in rows.messages for rule in finder.rules_in(message)]
        conversation.head_id, conversation.last_seq = head.id, len(rows.messages)
        conversation.updated_at = max(message.created_at for message in rows.messages)
        conversation.has_files = bool(rows.attachments)
        return rows
