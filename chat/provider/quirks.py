"""The names of what an endpoint wants done differently. They are stored on profiles."""

MAX_COMPLETION_TOKENS = "max_completion_tokens"
NO_STREAM_OPTIONS = "no_stream_options"
NO_SYSTEM_ROLE = "no_system_role"
NO_TOOLS = "no_tools"
NO_IMAGES = "no_images"
NO_JSON_FORMAT = "no_json_format"
NO_SAMPLING = "no_sampling"
NO_CACHE_MARKS = "no_cache_marks"
NO_WEB_SEARCH = "no_web_search"
NO_REASONING_SUMMARY = "no_reasoning_summary"
NO_ENCRYPTED_REASONING = "no_encrypted_reasoning"
THINKING_BUDGET = "thinking_budget"
SHORT_CALL_IDS = "short_call_ids"
SIGNED_CALLS = "signed_calls"
REASONING_ALWAYS = "reasoning_always"
TOOLS_WITHOUT_EFFORT = "tools_without_effort"
TOOLS_WITH_EFFORT_NONE = "tools_with_effort_none"
FLAT_SCHEMAS = "flat_schemas"
SIMPLE_SCHEMAS = "simple_schemas"
REASONS = "reasons"
"""The model has been seen to reason, so it needs room to."""

# These are stored as name=value.
OUTPUT_CAP = "output_cap"
MAX_TOOLS = "max_tools"
MAX_IMAGES = "max_images"
IMAGE_BYTES = "image_bytes"
IMAGE_SIDE = "image_side"
REFUSED_TOOL = "refused_tool"
REFUSED_EFFORT = "refused_effort"

# What one conversation's history or tools caused says nothing about the next conversation.
NO_PROVIDER_FIELDS = "no_provider_fields"
NO_THINKING = "no_thinking"
REFUSED_TOOLS = "refused_tools"
NO_TOOL_PICTURES = "no_tool_pictures"
FOR_ONE_CALL = frozenset({NO_TOOL_PICTURES, NO_PROVIDER_FIELDS, NO_THINKING, REFUSED_TOOLS})

MOST_OF_A_NAME = 32


def limit(quirks: frozenset[str], name: str) -> int | None:
    """The number stored under a name, if any."""
    return min(
        (int(quirk.partition("=")[2]) for quirk in quirks if quirk.startswith(f"{name}=")), default=None
    )


def with_limit(quirks: frozenset[str], name: str, value: int) -> frozenset[str]:
    return frozenset({*(quirk for quirk in quirks if not quirk.startswith(f"{name}=")), f"{name}={value}"})


def with_values(quirks: frozenset[str], name: str, values: list[str]) -> frozenset[str]:
    """Adds to a name that has several values. When it has too many, the earlier ones are forgotten."""
    earlier = {quirk for quirk in quirks if quirk.startswith(f"{name}=")}
    kept = quirks - earlier if len(earlier) >= MOST_OF_A_NAME else quirks
    return kept | {f"{name}={value}" for value in values}
