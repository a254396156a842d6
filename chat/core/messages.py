"""What a conversation is made of, and what is asked of a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["system", "user", "assistant", "tool"]
TextField = Literal["content", "reasoning"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """The text as the model wrote it, which may not be valid JSON."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Provider-only fields, such as a thought signature."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    content: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    seq: int = 0
    """The order of creation in its conversation; 0 for a message that the request builder made."""
    profile: str = ""
    """The profile that produced it: the only one that may see its provider-only fields again."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    partial: bool = False
    pinned: bool = False
    tokens: int = 0
    """The stored estimate, or 0 where none was made."""
    images: tuple[str, ...] = ()
    """A URL for each or, until it is sent, any name that the caller knows it by."""


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    strict: bool = False


@dataclass(frozen=True, slots=True)
class Request:
    """One model call, already within the budget and the providers' rules on order."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    max_output_tokens: int | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Further members of the body, such as a temperature."""


@dataclass(frozen=True, slots=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int
