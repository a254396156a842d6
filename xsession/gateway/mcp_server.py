"""The MCP server: stateless, so that any web process can take any request."""

import asyncio
import functools
import json
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpResponse
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from chat import runtime
from chat.sessions import agent_tools
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal
from profiles.tenants.scopes import Scope
from profiles.tenants.scoping import tenant_scope

INSTRUCTIONS = (
    "A logical session is a durable unit of work that people and agents share. Start or resume one, "
    "and report on it as you go. You can also search and read the conversations that your user may see."
)


async def _list_tools(context: Any, params: Any) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=each.tool.name,
                description=each.tool.description,
                input_schema=dict(each.tool.parameters),
                annotations=types.ToolAnnotations(
                    read_only_hint=each.scope == Scope.CONVERSATIONS_READ, destructive_hint=False
                ),
            )
            for each in agent_tools.TOOLS.values()
        ]
    )


async def _call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    actor: Actor = context.request.scope["actor"]
    try:
        with tenant_scope(actor.tenant_id):
            result = await runtime.in_database(_audited_call, actor, params.name, params.arguments or {})
    except Refusal as refusal:
        return types.CallToolResult(content=[types.TextContent(text=refusal.message)], is_error=True)
    text = json.dumps(result, ensure_ascii=False)
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=result)


def _audited_call(actor: Actor, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result = agent_tools.call(actor=actor, name=name, arguments=arguments)
    actor.audit("mcp.tool_called", actor.principal, tool=name)
    return result


@functools.cache
def _manager() -> "asyncio.Future[StreamableHTTPSessionManager]":
    """The SDK's session manager. Daphne has no lifespan, so the first request starts it."""
    server: Server[Any] = Server(
        "xsession", instructions=INSTRUCTIONS, on_list_tools=_list_tools, on_call_tool=_call_tool
    )
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    started: asyncio.Future[StreamableHTTPSessionManager] = asyncio.get_running_loop().create_future()

    async def live() -> None:
        async with manager.run():
            started.set_result(manager)
            await asyncio.Event().wait()

    runtime.spawn(live())
    return started


async def answer(request: ASGIRequest, actor: Actor) -> HttpResponse:
    inbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    inbox.put_nowait({"type": "http.request", "body": request.body})
    response = HttpResponse()

    async def send(message: Any) -> None:
        if message["type"] == "http.response.start":
            response.status_code = message["status"]
            for name, value in message.get("headers", ()):
                response[name.decode()] = value.decode()
        else:
            response.write(message.get("body", b""))

    manager = await asyncio.shield(_manager())
    await manager.handle_request({**request.scope, "actor": actor}, inbox.get, send)
    return response
