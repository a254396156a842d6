"""What the rest of the product knows of a model provider."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from yarl import URL

from chat.core.messages import Request, Sampling, TextField, ToolCall, Usage

OnText = Callable[[TextField, str], None]


@dataclass(frozen=True, slots=True)
class Endpoint:
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    profile: str = ""
    quirks: frozenset[str] = frozenset()
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Added to every body."""
    protocol: str = "chat"
    sampling: Sampling = field(default_factory=Sampling)
    """What a request does not set itself."""
    web_search: bool = False

    @property
    def host(self) -> str:
        return URL(self.base_url).host or ""


@dataclass(frozen=True, slots=True)
class Notice:
    """Tells the user that a call went otherwise than they would expect."""

    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Citation:
    """A web page that the provider's own search gave the model."""

    url: str
    title: str = ""
    text: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    content: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    finish_reason: str = "stop"
    """stop, length or tool_calls; in an error's partial reply, content_filter or error."""
    usage: Usage | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    """Provider-only fields, to be stored with the message."""
    quirks: frozenset[str] = frozenset()
    """The whole set that this call worked with. It replaces the endpoint's."""
    notices: tuple[Notice, ...] = ()
    citations: tuple[Citation, ...] = ()
    searched: bool = False
    """The provider ran tools of its own, so the usage counts more than the request held."""
    served_window: int | None = None
    """The window that the model is running with, where its server says."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    id: str
    context_window: int | None = None


@dataclass(frozen=True, slots=True)
class Embeddings:
    vectors: list[list[float]]
    """One for each text, in order, all of one length."""
    usage: Usage | None = None


class ProviderError(Exception):
    """`message` gives the user the cause and what to do. `partial` is what came before the failure."""

    def __init__(
        self,
        code: str,
        message: str,
        partial: Reply | None = None,
        *,
        transient: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.partial = partial
        self.transient = transient
        """Whether the same request may succeed later."""
        self.retry_after = retry_after


class ContextOverflow(ProviderError):
    """Only a smaller request can succeed. `limit` is for the prompt and the output together."""

    def __init__(
        self,
        message: str,
        *,
        limit: int | None = None,
        prompt_tokens: int | None = None,
        in_bytes: bool = False,
    ) -> None:
        super().__init__("context_overflow", message)
        self.limit = limit
        self.prompt_tokens = prompt_tokens
        self.in_bytes = in_bytes
        """The limit is on the request's bytes, and says nothing of the model's window."""


class Adapter(Protocol):
    async def complete(
        self, endpoint: Endpoint, request: Request, *, purpose: str, on_text: OnText | None = None
    ) -> Reply:
        """One model call. The pieces given to `on_text` add up to the reply's text, or the partial one's."""

    async def list_models(self, endpoint: Endpoint) -> list[ModelInfo]:
        """What the endpoint offers. `endpoint.model` is not used."""

    async def embed(
        self, endpoint: Endpoint, texts: Sequence[str], *, dimensions: int | None = None
    ) -> Embeddings:
        """One call to /embeddings. Raises ContextOverflow if a text or the batch is too long."""
