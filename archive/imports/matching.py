"""Finds which of another product's messages a conversation already has, by their text and their place."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from archive.format.content import MESSAGES
from archive.format.records import Values
from archive.imports import earlier
from archive.imports.attaching import NOTE
from archive.imports.extending import Growth
from archive.imports.writing import Rows
from chat.models import Conversation


@dataclass(frozen=True)
class _Stored:
    id: UUID
    created_at: datetime
    files: set[str]
    call_ids: list[str]


def growth_of(conversation: Conversation, made: Rows, head_id: UUID | None) -> Growth | None:
    """Takes from `made` what the conversation lacks, or gives None if the two have no message in common.

    A message whose text has changed, or that now has a file, is new: it becomes another version.
    """
    here = defaultdict[tuple[UUID | None, str], list[_Stored]](list)
    for section, values in earlier.stored_rows(conversation):
        if section is MESSAGES:
            calls = [call["id"] for call in values.get("tool_calls", [])]
            stored = _Stored(values["id"], values["created_at"], _file_names(values), calls)
            here[values["parent_id"], _wording(values)].append(stored)
    ids, call_ids, growth = dict[UUID | None, UUID](), dict[str, str](), Growth()
    for message in made.messages:
        twins = here[ids.get(message.parent_id, message.parent_id), _wording(vars(message))]
        if fitting := [each for each in twins if each.files >= _file_names(vars(message))]:
            same = max(fitting, key=lambda each: (each.created_at == message.created_at, len(each.files)))
            twins.remove(same)
            ids[message.id] = same.id
            call_ids.update(zip((call["id"] for call in message.tool_calls), same.call_ids, strict=True))
        else:
            growth.messages.append(message)
    if not ids:
        return None
    for message in growth.messages:
        message.parent_id = ids.get(message.parent_id, message.parent_id)
        message.tool_call_id = call_ids.get(message.tool_call_id, message.tool_call_id)
    for rule in made.rules:
        (growth.earlier_rules if rule.message_id in ids else growth.rules).append(rule)
        rule.message_id = ids.get(rule.message_id, rule.message_id)
    growth.attachments = [each for each in made.attachments if each[0].message_id not in ids]
    growth.omitted = [each for each in made.omitted if each[0] and each[0] not in ids]
    growth.head_id, growth.shared = ids.get(head_id, head_id), set(ids.values())
    return growth


def _wording(message: Values) -> str:
    calls = [(call["name"], call["arguments"]) for call in message.get("tool_calls", [])]
    return earlier.digest(
        str(message["role"]), NOTE.sub("", message["content"]).strip(), message["reasoning"], calls
    )


def _file_names(message: Values) -> set[str]:
    return {file["name"] for file in message.get("attachments", [])}
