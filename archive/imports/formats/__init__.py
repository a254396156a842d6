"""Each module reads one product's export, known by the members of its conversations and messages."""

from collections.abc import Callable
from typing import Any

from archive.imports.foreign import Foreign
from archive.imports.formats import chatgpt, claude, deepseek, librechat, open_webui

Reader = Callable[[dict[str, Any]], Foreign]
SUPPORTED = "ChatGPT, Claude, DeepSeek, LibreChat, Open WebUI or xsession"


def reader_for(item: object) -> Reader | None:
    if isinstance(item, dict):
        for product in (chatgpt, deepseek, claude, librechat, open_webui):
            if product.recognises(item):
                read: Reader = product.read
                return read
    return None
