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
class Sampling:
    """How the model is to write. What is left unset is the profile's choice, or else the provider's."""

    temperature: float | None = None
    top_p: float | None = None
    stop: tuple[str, ...] = ()
    reasoning_effort: str = ""
    """none, minimal, low, medium, high, or another word that the provider knows."""


@dataclass(frozen=True, slots=True)
class ToolChoice:
    mode: Literal["auto", "none", "required"] = "auto"
    name: str = ""
    """With `required`: the one tool that must be called."""
    parallel: bool = True


@dataclass(frozen=True, slots=True)
class JsonFormat:
    """Asks for JSON. It is left out where the endpoint refuses it, so check the answer all the same."""

    schema: Mapping[str, Any] | None = None
    """None for any object."""
    name: str = "answer"
    strict: bool = True
    """Providers then want every property `required`, and `additionalProperties: false`."""


@dataclass(frozen=True, slots=True)
class Request:
    """One model call, already within the budget and the providers' rules on order."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    max_output_tokens: int | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Further members of the body, in the words of the endpoint's own protocol."""
    sampling: Sampling = Sampling()
    tool_choice: ToolChoice = ToolChoice()
    response_format: JsonFormat | None = None
    stable_messages: int = 0
    """How many leading messages the next turn will send unchanged. With 0, no caching is asked for."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Further headers, such as the `anthropic-beta` that a gateway client's fields need."""


@dataclass(frozen=True, slots=True)
class Usage:
    prompt_tokens: int
    """The whole prompt, with the tokens read from the cache and those written to it."""
    completion_tokens: int
    """The whole output, with its reasoning."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0
