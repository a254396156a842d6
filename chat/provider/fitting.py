"""Applies an endpoint's settings and quirks to a request, before any protocol writes it."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from chat.core.messages import Request, Sampling, Tool
from chat.provider import notices, quirks, tool_schemas
from chat.provider.adapter import Endpoint, Notice
from chat.provider.pictures import fit_pictures

LAST_TOOLS_KEPT = 4
"""The tools that read the conversation's own history come last, and must outlive a cut."""


def fit(request: Request, endpoint: Endpoint) -> tuple[Request, list[Notice]]:
    """The request as this endpoint takes it, and what the user should know of the difference."""
    request, told = fit_pictures(request, endpoint.quirks)
    asked = _chosen(request.sampling)
    cap, output = quirks.limit(endpoint.quirks, quirks.OUTPUT_CAP), request.max_output_tokens
    request = replace(
        request,
        tools=_tools(request.tools, endpoint.quirks, told),
        sampling=_sampling(replace(endpoint.sampling, **asked), endpoint.quirks, told),
        max_output_tokens=min(cap, output) if cap and output else output,
        fields={name: value for name, value in endpoint.fields.items() if name not in asked}
        | {**request.fields},
    )
    if quirks.NO_JSON_FORMAT in endpoint.quirks:
        request = replace(request, response_format=None)
    if quirks.NO_CACHE_MARKS in endpoint.quirks:
        request = replace(request, stable_messages=0)
    if request.tools and quirks.TOOLS_WITHOUT_EFFORT in endpoint.quirks:
        told.append(notices.REASONING_OFF_FOR_TOOLS)
    if endpoint.web_search and quirks.NO_WEB_SEARCH in endpoint.quirks:
        told.append(notices.setting_ignored("the provider's web search"))
    return request, told


def searches(endpoint: Endpoint) -> bool:
    return endpoint.web_search and quirks.NO_WEB_SEARCH not in endpoint.quirks


def with_fields(body: dict[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The body with further fields. An object among them adds to one of the same name and type."""
    for name, value in fields.items():
        both_objects = isinstance(value, dict) and isinstance(body.get(name), dict)
        adds = both_objects and value.get("type") in (None, body[name].get("type"))
        body[name] = body[name] | value if adds else value
    if not body.get("tools"):
        for name in ("tools", "tool_choice", "parallel_tool_calls"):
            body.pop(name, None)
    return body


def turn_start(request: Request) -> int:
    """The index of the last user message.

    Signed and encrypted reasoning goes back only after it. Providers need no more, and older reasoning may
    be bound to a prompt that recall or a summary has since changed.
    """
    return max((at for at, message in enumerate(request.messages) if message.role == "user"), default=0)


def _chosen(sampling: Sampling) -> dict[str, Any]:
    return {name: value for name, value in asdict(sampling).items() if value not in (None, "", ())}


def _sampling(sampling: Sampling, known: frozenset[str], told: list[Notice]) -> Sampling:
    if quirks.NO_SAMPLING in known and (sampling.temperature, sampling.top_p) != (None, None):
        told.append(notices.setting_ignored("a temperature or top_p"))
        sampling = replace(sampling, temperature=None, top_p=None)
    if f"{quirks.REFUSED_EFFORT}={sampling.reasoning_effort}" in known:
        told.append(notices.setting_ignored(f"the reasoning effort {sampling.reasoning_effort}"))
        sampling = replace(sampling, reasoning_effort="")
    return sampling


def _tools(offered: tuple[Tool, ...], known: frozenset[str], told: list[Notice]) -> tuple[Tool, ...]:
    if quirks.NO_TOOLS in known:
        return ()
    tools = [tool_schemas.adapted(tool, known) for tool in offered]
    if any(quirk.startswith(quirks.REFUSED_TOOL) for quirk in known):
        refused = [
            tool.name
            for tool in tools
            if quirks.REFUSED_TOOLS in known
            or f"{quirks.REFUSED_TOOL}={tool_schemas.fingerprint(tool)}" in known
        ]
        if refused:
            told.append(notices.tools_left_out(refused, "the endpoint refused the schema"))
            tools = [tool for tool in tools if tool.name not in refused]
    most = quirks.limit(known, quirks.MAX_TOOLS)
    if most is not None and len(tools) > most:
        last = min(LAST_TOOLS_KEPT, most // 2)
        cut = slice(most - last, len(tools) - last)
        told.append(
            notices.tools_left_out([tool.name for tool in tools[cut]], f"it takes {most} tools at most")
        )
        del tools[cut]
    return tuple(tools)
