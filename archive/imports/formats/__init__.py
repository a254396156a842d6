"""Each module reads one product's export. It is known by the members of a conversation's object."""

from collections.abc import Callable
from typing import Any

from archive.imports.foreign import Foreign
from archive.imports.formats import chatgpt, claude, librechat, open_webui

Reader = Callable[[dict[str, Any]], Foreign]


def reader_for(item: object) -> Reader | None:
    if not isinstance(item, dict):
        return None
    if "mapping" in item:
        return chatgpt.read
    if "chat_messages" in item:
        return claude.read
    if "messagesTree" in item or {"conversationId", "messages"} <= item.keys():
        return librechat.read
    if isinstance(item.get("chat"), dict) or isinstance(item.get("history"), dict):
        return open_webui.read
    return None
