"""Everything that imports the MCP SDK, which costs about 50 MB. Await `load()` before importing from here."""

import asyncio
import importlib

_loaded = False


async def load() -> None:
    """Imports the MCP SDK on a thread, so that the loop's streams do not stall."""
    global _loaded
    if not _loaded:
        for name in ("connections", "oauth"):
            await asyncio.to_thread(importlib.import_module, f"{__name__}.{name}")
        _loaded = True
