"""Learns an endpoint's quirks from the words in which it refuses a request."""

import re
from collections.abc import Mapping
from typing import Any

from chat.core.messages import Request
from chat.provider import pictures, quirks, tool_schemas
from chat.provider.tool_calls import wire_name

Quirks = frozenset[str]

_UNWANTED = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|unexpected|not permitted|not allowed"
    r"|forbidden|deprecated"
)
_SIGNS = {
    quirks.NO_STREAM_OPTIONS: r"stream_options|include_usage",
    quirks.NO_SYSTEM_ROLE: r"system (role|messages?) (is |are )?not supported|not support 'system'"
    r"|developer instruction is not enabled",
    quirks.NO_TOOLS: r"not support (tool|function call)"
    r"|(tools?|tool calling|tool use)\W+(is |are )?not supported"
    r"|no endpoints found that support tool|--enable-auto-tool-choice|tools param requires --jinja",
    quirks.NO_IMAGES: r"(not? |n't )support.{0,30}(image|vision|multi-?modal)|not (a )?multi-?modal|mmproj"
    r"|(image|vision|multi-?modal).{0,40}(not supported|unsupported|only supported by|not enabled)"
    r"|no endpoints found that support image|unknown variant .image_url|content.{0,5} must be a string",
    quirks.SHORT_CALL_IDS: r"tool call id.{0,200}length (of )?9",
    quirks.SIGNED_CALLS: r"missing.{0,10}thought.signature",
    quirks.REASONING_ALWAYS: r"missing.{0,10}reasoning_content"
    r"|reasoning_content.{0,40}(is missing|must be passed)",
    quirks.NO_PROVIDER_FIELDS: r"(invalid|corrupted).{0,12}signature|signature is not valid"
    r"|(reasoning|reasoning_content|reasoning_details|thinking_blocks|extra_content)\b.{0,60}"
    r"(unsupported|not permitted|not allowed)|(unknown|unrecognized).{0,30}(reasoning|extra_content)"
    r"|invalid_encrypted_content|encrypted content.{0,80}could not be|item with id.{0,80}not found"
    r"|provided without its required|thinking.{0,80}cannot be modified|invalid .data. in .redacted",
    quirks.NO_THINKING: r"must start with a thinking block|expected .thinking. or .redacted_thinking",
    quirks.THINKING_BUDGET: r"adaptive thinking is not supported|tag 'adaptive'|not support the effort param",
    quirks.NO_CACHE_MARKS: r"cache_control|prompt_cache_breakpoint",
    quirks.NO_REASONING_SUMMARY: r"reasoning\.summary|reasoning summaries",
    quirks.NO_ENCRYPTED_REASONING: r"encrypted.content.{0,20}not supported|param=include\b",
}
_OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_OUTPUT_CAP = re.compile(r"(?:at most|less than or equal to|<=|\d >|\[1,)\s*`?(\d{3,7})\b")
_MOST_IMAGES = re.compile(
    r"(?:at most|up to|maximum of|more than|only supports?|limit of) (\d{1,4}|one) image"
    r"|(?:too many|number of) images.{0,60}?(?:max\w*|limit|up to|>)\D{0,30}(\d{1,4})"
)
_IMAGE_TOO_LARGE = re.compile(r"image.{0,40}(exceeds?|too large|larger than)")
_MOST_TOOLS = re.compile(
    r"(?:tools|functions).{0,80}?(?:maximum(?: length| number of items is| of| is)?|at most|more than)"
    r" (\d{1,4})"
    r"|(?:at most|more than|maximum of|up to) (\d{1,4}) (?:tools|function)"
)
_BAD_SCHEMA = re.compile(
    r"invalid_function_parameters|input_schema|function_?declarations|schema for (function|tool)"
    r"|(tool|function).{0,80}(schema|parameters)|json schema conversion failed|non-empty for object"
    r"|(any|one|all)of.{0,60}top.level"
)


def learn(known: Quirks, said: str, sent: Request, body: Mapping[str, Any]) -> Quirks:
    """The quirks to try after `sent`, as `body`, was refused: the same ones if the words teach nothing."""
    said = said.lower()
    for lesson in (_effort_with_tools, _pictures, _settings, _tools):
        if (learned := lesson(known, said, sent, body)) != known:
            return learned
    learned = known | {quirk for quirk, sign in _SIGNS.items() if re.search(sign, said)}
    name = next((name for name in _OUTPUT_LIMITS if name in body and name in said), None)
    if name and type(body[name]) is int:
        cap = _OUTPUT_CAP.search(said)
        if cap and 0 < int(cap[1]) < body[name]:
            return quirks.with_limit(learned, quirks.OUTPUT_CAP, int(cap[1]))
        if _UNWANTED.search(said):
            return learned ^ {quirks.MAX_COMPLETION_TOKENS}
    return learned


def with_smaller_pictures(known: Quirks, sent: Request) -> Quirks:
    """The quirks to try after a refusal of the request's size in bytes."""
    size = pictures.total_bytes(sent)
    # Where the text is the larger part, the pictures are not to blame.
    if size <= sum(len(message.content) for message in sent.messages):
        return known
    return quirks.with_limit(known, quirks.IMAGE_BYTES, size // 2)


def _effort_with_tools(known: Quirks, said: str, sent: Request, body: Mapping[str, Any]) -> Quirks:
    """Gives up as little as it can: first the chosen effort, then the default one, then the tools."""
    if not sent.tools:
        return known
    if quirks.TOOLS_WITH_EFFORT_NONE in known and "reasoning_effort" in said:
        return known | {quirks.NO_TOOLS}
    if not re.search(r"tools with reasoning.effort.{0,20}not supported", said):
        return known
    if body.get("reasoning_effort"):
        return known | {quirks.TOOLS_WITHOUT_EFFORT}
    return known | {quirks.TOOLS_WITHOUT_EFFORT, quirks.TOOLS_WITH_EFFORT_NONE}


def _pictures(known: Quirks, said: str, sent: Request, body: Mapping[str, Any]) -> Quirks:
    count = sum(len(message.images) for message in sent.messages)
    if not count:
        return known
    if found := _MOST_IMAGES.search(said):
        most = min(int((found[1] or found[2]).replace("one", "1")), count - 1)
        return quirks.with_limit(known, quirks.MAX_IMAGES, most) if most else known | {quirks.NO_IMAGES}
    if "too many images" in said and count > 1:
        return quirks.with_limit(known, quirks.MAX_IMAGES, count // 2)
    if _IMAGE_TOO_LARGE.search(said):
        side = quirks.limit(known, quirks.IMAGE_SIDE)
        return quirks.with_limit(
            known, quirks.IMAGE_SIDE, max(side // 2, 256) if side else pictures.LARGE_SIDE
        )
    # One picture that a tool got wrong must not fail every later turn.
    from_tools = any(message.images for message in sent.messages if message.role == "tool")
    if (
        from_tools
        and re.search("image|output of tool call", said)
        and not re.search(_SIGNS[quirks.NO_IMAGES], said)
    ):
        return known | {quirks.NO_TOOL_PICTURES}
    return known


def _settings(known: Quirks, said: str, sent: Request, body: Mapping[str, Any]) -> Quirks:
    """Settings that the model can answer without."""
    format_named = re.search(r"response.format|text\.format|output.(config\.)?format|structured output", said)
    if sent.response_format and format_named and "invalid schema" not in said:
        return known | {quirks.NO_JSON_FORMAT}
    if re.search(r"web.search", said) and re.search(r"not (support|enabled)|unsupported|not match", said):
        return known | {quirks.NO_WEB_SEARCH}
    if re.search(r"temperature|top_p", said) and (_UNWANTED.search(said) or "cannot both" in said):
        return known | {quirks.NO_SAMPLING}
    effort = sent.sampling.reasoning_effort
    tried_instead = (quirks.THINKING_BUDGET, quirks.NO_REASONING_SUMMARY)
    if any(quirk not in known and re.search(_SIGNS[quirk], said) for quirk in tried_instead):
        return known
    effort_named = re.search(r"effort|not support (thinking|reasoning)|thinking\.type", said)
    if effort and effort_named and (_UNWANTED.search(said) or re.search("invalid|must be|should be", said)):
        return quirks.with_values(known, quirks.REFUSED_EFFORT, [effort])
    return known


def _tools(known: Quirks, said: str, sent: Request, body: Mapping[str, Any]) -> Quirks:
    """Fewer tools; or plainer schemas, and failing those, no tool whose schema is refused."""
    if not sent.tools:
        return known
    if (found := _MOST_TOOLS.search(said)) and not re.search(r"tools[\[.]\d+\]?\.(?!function_decl)", said):
        most = int(found[1] or found[2])
        if 0 < most < len(body.get("tools", ())):
            return quirks.with_limit(known, quirks.MAX_TOOLS, most - (len(body["tools"]) - len(sent.tools)))
    if not _BAD_SCHEMA.search(said) or re.search(_SIGNS[quirks.NO_TOOLS], said):
        return known
    indexes = re.findall(r"function_?declarations\[(\d+)\]", said) or re.findall(r"tools[\[.](\d+)", said)
    blamed = [
        tool
        for at, tool in enumerate(sent.tools)
        if str(at) in indexes or re.search(rf"['\"`]{re.escape(wire_name(tool.name).lower())}['\"`]", said)
    ]
    for quirk in (quirks.FLAT_SCHEMAS, quirks.SIMPLE_SCHEMAS):
        if any(tool_schemas.adapted(tool, known | {quirk}) != tool for tool in blamed or sent.tools):
            return known | {quirk}
    if blamed:
        return quirks.with_values(known, quirks.REFUSED_TOOL, list(map(tool_schemas.fingerprint, blamed)))
    return known | {quirks.REFUSED_TOOLS} if "schema" in said else known
