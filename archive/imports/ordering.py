"""A foreign tree as our rows: numbered in order of time, with every tool result after its call."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from archive.imports import attaching
from archive.imports.account import Omitted
from archive.imports.attaching import Content
from archive.imports.foreign import BadConversation, Bit, Foreign, Node
from archive.imports.writing import Rows
from archive.imports.zip_members import Members
from archive.moves.finding_rules import RuleFinder
from chat.conversations import ledger
from chat.core.tokens import estimate_message
from chat.files import attachments
from chat.models import Attachment, Conversation, Message


@dataclass(frozen=True)
class _Branch:
    """Where a branch stands after one of its nodes."""

    time: datetime
    last: Message | None = None
    open_calls: tuple[dict[str, Any], ...] = ()
    reasoning: tuple[Bit, ...] = ()
    """Of a node that had nothing else. It goes to the next answer."""


def arrange(conversation: Conversation, foreign: Foreign, members: Members) -> Rows:
    """Makes the rows, and sets the conversation's times, head and counters. It reads no file yet."""
    times = [node.time for node in foreign.nodes if node.time]
    conversation.created_at = foreign.time or min(times, default=conversation.created_at)
    arranger, ends = _Arranger(conversation, members), dict[str, _Branch]()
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


class _Arranger:
    def __init__(self, conversation: Conversation, members: Members) -> None:
        self.rows, self._conversation, self._members = Rows(), conversation, members
        self._open: Message | None = None
        self._place = {"tenant_id": conversation.tenant_id, "conversation_id": conversation.id}

    def add(self, node: Node, before: _Branch, *, last: bool) -> _Branch:
        contents, lacking = attaching.files_of(node, self._members)
        after = self._add(node, before, contents, lacking, last=last)
        self.rows.omitted += (
            (after.last.id if after.last else None, each) for each in (*node.omitted, *lacking)
        )
        return after

    def _add(
        self, node: Node, before: _Branch, contents: list[Content], lacking: list[Omitted], *, last: bool
    ) -> _Branch:
        is_users = any(bit.kind == "user" for bit in node.bits)
        bits = [
            *before.reasoning,
            *(
                bit
                for bit in node.bits
                if bit.kind in ("call", "result") or (bit.kind != "file" and bit.text.strip())
            ),
            *(Bit("user" if is_users else "text", attaching.note_for(each.name)) for each in lacking),
        ]
        if not last and not contents and all(bit.kind == "reasoning" for bit in bits):
            return replace(before, reasoning=tuple(bits))
        self._branch, self._node, self._open = replace(before, reasoning=()), node, None
        for bit in bits:
            if bit.kind == "result":
                self._result(bit)
            elif bit.kind == "call":
                self._call(bit)
            else:
                message = self._message("user" if bit.kind == "user" else "assistant", speaks=True)
                name = "reasoning" if bit.kind == "reasoning" else "content"
                setattr(message, name, "\n\n".join(filter(None, [getattr(message, name), bit.text])))
        for content in contents:
            self._attach(self._message("user" if is_users else "assistant", speaks=True), content)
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
                author_id=self._conversation.owner_id if role == "user" else None,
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

    def _attach(self, message: Message, content: Content) -> None:
        attachment = Attachment(**self._place, message_id=message.id, name=content.name)
        message.attachments.append(attachments.listed(attachment))
        self.rows.attachments.append((attachment, partial(attaching.store, message, attachment, content)))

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
