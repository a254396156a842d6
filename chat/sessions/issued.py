"""Reads the results of `session_manage`, the tool by which a server keeps sessions of its own."""

from typing import Any

from chat.models import ToolRun
from chat.sessions.values import tidy_id

TOOL = "session_manage"


def state_in(result: dict[str, Any]) -> dict[str, Any]:
    state = result.get("structuredContent")
    if not isinstance(state, dict):
        return {}
    return state["data"] if isinstance(state.get("data"), dict) else state


def session_in(run: ToolRun) -> str | None:
    if run.name != TOOL or run.status != ToolRun.Status.COMPLETED:
        return None
    found = state_in(run.result).get("session_id")
    return (tidy_id(found) or None) if isinstance(found, str) else None
