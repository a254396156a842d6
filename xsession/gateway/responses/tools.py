"""The tools of a Responses request, as the plain functions that every model can call.

A custom tool, which takes free text, becomes a function of one string. A namespace becomes a prefix.
"""

import json
from dataclasses import dataclass, field, replace

from chat.core.messages import Tool, ToolCall
from chat.tools.arguments import parse_arguments
from xsession.gateway.body import Object, member, objects, text
from xsession.gateway.model_request import function_tool

FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


@dataclass
class Tools:
    functions: list[Tool] = field(default_factory=list)
    hosted: list[str] = field(default_factory=list)
    reshaped: dict[str, Object] = field(default_factory=dict)
    """By its function's name, how the client knows a call of a custom tool or of one in a namespace."""

    def item_of(self, call: ToolCall) -> Object:
        """Writes a call as the client expects it."""
        item = {"type": "function_call", "call_id": call.id, "name": call.name}
        item |= self.reshaped.get(call.name, {})
        if item["type"] == "function_call":
            return item | {"arguments": call.arguments}
        given = (parse_arguments(call.arguments) or {}).get("input")
        return item | {"input": given if isinstance(given, str) else call.arguments}


def read_tools(body: Object) -> Tools:
    tools = Tools()
    for at, given in enumerate(objects(body.get("tools"), "tools")):
        name, grouped = f"tools[{at}]", given.get("type") == "namespace"
        namespace = {"namespace": text(given.get("name"), f"{name}.name")} if grouped else {}
        for each in objects(given.get("tools"), f"{name}.tools") if grouped else [given]:
            _add(tools, each, namespace, name)
    return tools


def read_call(item: Object, name: str) -> ToolCall:
    if item["type"] == "custom_tool_call":
        arguments = json.dumps({"input": text(item.get("input"), f"{name}.input")}, ensure_ascii=False)
    else:
        arguments = text(item.get("arguments") or "{}", f"{name}.arguments")
    return ToolCall(text(item.get("call_id"), f"{name}.call_id"), function_name(item, name), arguments)


def function_name(named: Object, name: str) -> str:
    namespace = text(named.get("namespace") or "", f"{name}.namespace")
    own = text(named.get("name"), f"{name}.name")
    return f"{namespace.rstrip('_')}__{own}" if namespace else own


def _add(tools: Tools, given: Object, namespace: Object, name: str) -> None:
    kind = text(given.get("type"), f"{name}.type")
    if kind not in ("function", "custom"):
        tools.hosted.append(kind)
        return
    tool = replace(function_tool(given, name), name=function_name(given | namespace, name))
    if kind == "custom":
        grammar = text(member(given, "format").get("definition", ""), f"{name}.format.definition")
        note = "Give its whole text as `input`." + (
            f" That follows this grammar:\n{grammar}" if grammar else ""
        )
        tool = replace(tool, description=f"{tool.description}\n{note}".strip(), parameters=FREE_TEXT)
    if kind == "custom" or namespace:
        called = "custom_tool_call" if kind == "custom" else "function_call"
        tools.reshaped[tool.name] = {"type": called, "name": given["name"], **namespace}
    tools.functions.append(tool)
