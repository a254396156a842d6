"""What an endpoint wants done differently, learned from its refusals. The names are stored on profiles."""

import re
from collections.abc import Mapping
from typing import Any

MAX_COMPLETION_TOKENS = "max_completion_tokens"
NO_STREAM_OPTIONS = "no_stream_options"
NO_SYSTEM_ROLE = "no_system_role"
NO_TOOLS = "no_tools"
NO_JSON_FORMAT = "no_json_format"
NO_IMAGES = "no_images"
NO_PROVIDER_FIELDS = "no_provider_fields"
SHORT_CALL_IDS = "short_call_ids"
SIGNED_CALLS = "signed_calls"
REASONING_ALWAYS = "reasoning_always"
_OUTPUT_CAP = "output_cap="

# One conversation's stale signature says nothing about the next conversation's.
FOR_ONE_CALL = frozenset({NO_PROVIDER_FIELDS})

_UNWANTED = re.compile(
    r"unsupported|not supported|unrecogni[sz]ed|unknown|unexpected|not permitted|not allowed|forbidden"
)
_CAP = re.compile(r"(?:at most|less than or equal to|<=|\d >|\[1,)\s*`?(\d{3,7})\b")
_SIGNS = {
    NO_STREAM_OPTIONS: r"stream_options|include_usage",
    NO_JSON_FORMAT: r"response.format|json.schema|structured output",
    NO_SYSTEM_ROLE: r"system (role|messages?) (is |are )?not supported|not support 'system'"
    r"|developer instruction is not enabled",
    NO_TOOLS: r"not support (tool|function call)|(tools?|tool calling|tool use)\W+(is |are )?not supported"
    r"|no endpoints found that support tool|--enable-auto-tool-choice|tools param requires --jinja",
    NO_IMAGES: r"(not? |n't )support.{0,30}(image|vision|multi-?modal)|not (a )?multi-?modal|mmproj"
    r"|(image|vision|multi-?modal).{0,40}(not supported|unsupported|only supported by|not enabled)"
    r"|no endpoints found that support image|unknown variant .image_url|content.{0,5} must be a string",
    SHORT_CALL_IDS: r"tool call id.{0,200}length (of )?9",
    SIGNED_CALLS: r"missing.{0,10}thought.signature",
    REASONING_ALWAYS: r"missing.{0,10}reasoning_content|reasoning_content.{0,40}(is missing|must be passed)",
    NO_PROVIDER_FIELDS: r"(invalid|corrupted).{0,12}signature|signature is not valid"
    r"|(reasoning|reasoning_content|reasoning_details|thinking_blocks|extra_content)\b.{0,60}"
    r"(unsupported|not permitted|not allowed)|(unknown|unrecognized).{0,30}(reasoning|extra_content)",
}


def output_caps(quirks: frozenset[str]) -> list[int]:
    return [int(quirk.removeprefix(_OUTPUT_CAP)) for quirk in quirks if quirk.startswith(_OUTPUT_CAP)]


def learn(quirks: frozenset[str], complaint: str, body: Mapping[str, Any]) -> frozenset[str]:
    """The quirks to try after `body` drew this complaint: the same ones if it teaches nothing."""
    complaint = complaint.lower()
    learned = quirks | {quirk for quirk, sign in _SIGNS.items() if re.search(sign, complaint)}
    name = "max_tokens" if "max_tokens" in body else "max_completion_tokens"
    if name in body and name in complaint:
        cap = _CAP.search(complaint)
        if cap and 0 < int(cap[1]) < body[name]:
            kept = (quirk for quirk in learned if not quirk.startswith(_OUTPUT_CAP))
            return frozenset({*kept, f"{_OUTPUT_CAP}{cap[1]}"})
        if _UNWANTED.search(complaint):
            return learned ^ {MAX_COMPLETION_TOKENS}
    return learned
