"""A client's request to a model, in no protocol's words."""

from dataclasses import dataclass, field

from chat.core.messages import JsonFormat, Sampling, Tool, ToolChoice
from chat.turns.gateway.client_history import ClientMessage
from profiles.tenants.errors import invalid
from xsession.gateway.body import Object, expect, member, text

ROLES = ("system", "developer", "user", "assistant", "tool")


@dataclass(frozen=True)
class ModelRequest:
    protocol: str
    """The client's, named as a profile's is."""
    body: Object
    messages: list[ClientMessage]
    tools: tuple[Tool, ...]
    max_tokens: int | None
    sampling: Sampling
    tool_choice: ToolChoice
    response_format: JsonFormat | None
    fields: Object
    """All but the history, the tools and what the gateway sets, for a model of the same protocol."""
    session_fields: Object
    """Those of them that still hold once the server builds the request."""
    as_sent: Object | None
    """The history and the tools in the client's words. None if they hold something of the gateway's own."""
    hosted_tools: tuple[str, ...] = ()
    """The types of the tools that only their own provider knows."""
    untranslatable: list[str] = field(default_factory=list)
    """The types of content that have no neutral form."""
    headers: dict[str, str] = field(default_factory=dict)
    """For a model of the same protocol."""

    @property
    def model(self) -> str:
        return text(self.body.get("model"), "model").strip()

    @property
    def stream(self) -> bool:
        return expect(bool, self.body.get("stream", False), "stream")

    def require_translatable(self) -> None:
        """Refuses content that would otherwise be left out in silence."""
        if self.untranslatable:
            raise invalid(
                "messages",
                f"Content of the type {self.untranslatable[0][:100]!r} can be sent only with no session, to "
                "a model of the same protocol. Send text, a picture, or a file as base64.",
            )


def role_of(message: Object, name: str, roles: tuple[str, ...] = ROLES) -> str:
    role = expect(str, message.get("role"), f"{name}.role").strip().lower()
    if role not in roles:
        raise invalid(f"{name}.role", f"{name}.role must be one of {', '.join(roles)}.")
    return "system" if role == "developer" else role


def function_tool(definition: Object, name: str, schema: str = "parameters") -> Tool:
    return Tool(
        text(definition.get("name"), f"{name}.name"),
        text(definition.get("description") or "", f"{name}.description"),
        member(definition, schema),
        strict=definition.get("strict") is True,
    )


def openai_tool_choice(body: Object, chosen_name: object) -> ToolChoice:
    """Reads `tool_choice` and `parallel_tool_calls`, which both of OpenAI's protocols have."""
    choice, parallel = body.get("tool_choice"), body.get("parallel_tool_calls") is not False
    if chosen_name:
        return ToolChoice("required", text(chosen_name, "tool_choice.name"), parallel)
    if choice == "none":
        return ToolChoice("none", parallel=parallel)
    return ToolChoice("required" if choice == "required" else "auto", parallel=parallel)


def openai_json_format(kind: object, definition: Object) -> JsonFormat | None:
    if kind == "json_schema":
        name = text(definition.get("name") or "answer", "json_schema.name")
        return JsonFormat(member(definition, "schema") or None, name, definition.get("strict") is True)
    return JsonFormat() if kind == "json_object" else None
