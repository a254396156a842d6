"""What becomes of each row of another person's conversation. Live rows and an archive's are treated alike.

A message keeps its place and says that it was erased, so the tree stays whole and nobody is misled.
"""

from typing import Any
from uuid import UUID

from archive.erasure import scope
from archive.erasure.account import ERASED_NAME
from archive.format.content import ATTACHMENT_PARTS, ATTACHMENTS, BY_NAME, CONVERSATION, MESSAGES, Section
from archive.format.records import Values
from chat.core.tokens import estimate_text
from chat.index.readers import LOOKED_UP
from chat.models import Conversation, Message, ModelCall, Summary
from chat.turns.titles import EXCERPT, first_words

ERASED = "[Erased]"
TURNS, SUMMARIES, RULES, TOOL_RUNS = (BY_NAME[name] for name in ("turns", "summaries", "rules", "tool_runs"))
LEARNT_FROM = (TURNS, MESSAGES)


class Redaction:
    """First give `learn` every row of an archive or, of a live conversation, those of `LEARNT_FROM`."""

    def __init__(self, conversation: Conversation, member_id: UUID) -> None:
        self._conversation, self._member_id = conversation, member_id
        # What someone copied into a fork is theirs. Only what was written in the fork afterwards goes.
        self._copied_until = scope.is_anothers_fork(conversation, member_id) and conversation.created_at
        self._uploads = {key for _, key in scope.uploads_elsewhere(member_id)}
        self._turns: set[UUID] = set()
        self._messages: set[UUID] = set()
        self._files: dict[UUID, tuple[UUID | None, UUID]] = {}
        self._first_seq: int | None = None
        self._opening_words: set[str] = set()

    def learn(self, section: Section, row: Values) -> None:
        if section is TURNS and row["principal_id"] == self._member_id:
            self._turns.add(row["id"])
        elif section is ATTACHMENTS:
            self._files[row["id"]] = row["message_id"], row["key"]
        elif section is MESSAGES and not (self._copied_until and row["created_at"] < self._copied_until):
            if row.get("author_id") == self._member_id:
                self._messages.add(row["id"])
                self._first_seq = self._first_seq or row["seq"]
                if row["parent_id"] is None:
                    self._opening_words.add(first_words(row["content"].strip()[:EXCERPT]))
            elif self._first_seq and self._may_repeat_them(row):
                self._messages.add(row["id"])

    def drops(self, section: Section, row: Values) -> bool:
        if section is ATTACHMENTS:
            message_id, key = row["message_id"], row["key"]
        elif section is ATTACHMENT_PARTS:
            message_id, key = self._files[row["attachment"]]
        else:
            return False
        return message_id in self._messages if message_id else key in self._uploads

    def erases(self, section: Section, row: Values) -> bool:
        """Whether the row holds their text, or text that was made from it."""
        if section is MESSAGES:
            return row["id"] in self._messages
        if section is TURNS:
            return row["id"] in self._turns
        if section is RULES:
            return row["message_id"] in self._messages
        if section is SUMMARIES:
            return bool(self._first_seq and row["through_seq"] >= self._first_seq)
        if section is TOOL_RUNS:
            by_their_app = not row["message_id"] and row.get("started_by") == self._member_id
            return by_their_app or bool({row["message_id"], row["result_message_id"]} & self._messages)
        if section is CONVERSATION:
            return self._is_their_title(row["title"])
        return self.drops(section, row)

    def changes(self, section: Section, row: Values) -> Values:
        """The columns that must change, with their new values."""
        new = _blank(section, row) if self.erases(section, row) else {}
        if section is MESSAGES and row.get("author_id") == self._member_id and row["author_name"]:
            new["author_name"] = ERASED_NAME
        if section is CONVERSATION and row["last_turn_id"] in self._turns:
            new["client"] = ""
        return {name: value for name, value in new.items() if row.get(name, value) != value}

    def _may_repeat_them(self, message: Values) -> bool:
        """An answer or a tool's result in one of their turns, or an excerpt that a history tool made."""
        if message["role"] == Message.Role.TOOL and message["content"].startswith(LOOKED_UP):
            return True
        return message["turn_id"] in self._turns and message["role"] != Message.Role.USER

    def _is_their_title(self, title: str) -> bool:
        if not (title and self._opening_words):
            return False
        by_model = ModelCall.objects.filter(
            conversation_id=self._conversation.id, purpose=ModelCall.Purpose.TITLE
        )
        return title in self._opening_words or by_model.exists()


def _blank(section: Section, row: Values) -> Values:
    if section is MESSAGES:
        calls = [call | {"arguments": "{}", "extra": {}} for call in row["tool_calls"]]
        emptied: dict[str, Any] = {"reasoning": "", "attachments": [], "sources": [], "provider_fields": {}}
        return emptied | {"content": ERASED, "tool_calls": calls, "tokens": estimate_text(f"{ERASED}{calls}")}
    if section is TURNS:
        return {"error_message": "", "notices": [], "idempotency_key": "", "request_digest": ""}
    if section is RULES:
        return {"text": ERASED, "dropped": True, "replaces": []}
    if section is SUMMARIES:
        texts = {"text": ERASED, "prompt": "", "facts": [], "gates": [], "error_message": ""}
        if row["status"] in (Summary.Status.PREPARING, Summary.Status.PREPARED):
            return texts | {"status": Summary.Status.FAILED, "error_code": "summary_stale"}
        return texts | {"rolled_back": row["status"] == Summary.Status.COMMITTED}
    if section is TOOL_RUNS:
        result = row["result"] and {"content": [{"type": "text", "text": ERASED}]}
        return {"arguments": "{}", "result": result, "result_meta": {}}
    return {"title": ERASED} if section is CONVERSATION else {}
