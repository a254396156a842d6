"""Rewrites a tool's JSON schema into the subsets that providers accept.

The result may allow more than the original did; the tool still checks its own arguments.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from chat.core.messages import Tool
from chat.provider import quirks
from chat.provider.text import as_object, objects_in
from chat.provider.tool_calls import digest

Schema = dict[str, Any]

_COMBINERS = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_COMBINERS, "enum", "const", "not", "if", "then", "else", "$ref")
_SIMPLE_KEYWORDS = ("description", "minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength")
_MAX_DEPTH = 12
_MAX_NODES = 2000
"""References that are written out can multiply, so one tool's work is bounded."""


def adapted(tool: Tool, known: frozenset[str]) -> Tool:
    """The tool as an endpoint with these quirks takes it."""
    schema = dict(tool.parameters)
    if quirks.FLAT_SCHEMAS in known or quirks.SIMPLE_SCHEMAS in known:
        schema = _flat(schema, schema)
    if quirks.SIMPLE_SCHEMAS in known:
        schema = _Simplifier(schema).simple(schema) or {}
    # OpenAI refuses an object schema that has no properties.
    schema = {"type": "object", "properties": {}, **schema}
    strict = tool.strict and schema == {"type": "object", "properties": {}, **tool.parameters}
    # Gemini refuses empty properties, and takes a tool with no schema at all.
    empty = quirks.SIMPLE_SCHEMAS in known and not schema["properties"]
    return replace(tool, parameters={} if empty else schema, strict=strict)


def fingerprint(tool: Tool) -> str:
    """Names a tool with its schema, so that a mended tool is offered again."""
    return digest(json.dumps([tool.name, tool.parameters]))


def _resolved(schema: Schema, root: Schema) -> Schema:
    """The schema, with a reference into the same document replaced by what it points at."""
    reference = schema.get("$ref")
    if not isinstance(reference, str) or not reference.startswith("#"):
        return schema
    target = root
    for name in reference.split("/")[1:]:
        target = as_object(target.get(name.replace("~1", "/").replace("~0", "~")))
    return {**target, **{name: value for name, value in schema.items() if name != "$ref"}}


def _required(schema: Mapping[str, Any]) -> list[str]:
    names = schema.get("required")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def _flat(schema: Schema, root: Schema) -> Schema:
    """One object that has the properties of all the alternatives at the top."""
    if not schema.keys() & _NOT_AT_THE_TOP:
        return schema
    schema = _resolved(schema, root)
    required, choices = _required(schema), []
    forms = {name: [form] for name, form in as_object(schema.get("properties")).items()}
    for combiner in _COMBINERS:
        branches = [_resolved(branch, root) for branch in objects_in(schema.get(combiner))[:50]]
        for branch in branches:
            for name, form in as_object(branch.get("properties")).items():
                if form not in forms.setdefault(name, []):
                    forms[name].append(form)
        needs = [_required(branch) for branch in branches]
        agree = any if combiner == "allOf" else all
        required += [name for names in needs for name in names if agree(name in other for other in needs)]
        if combiner != "allOf" and all(needs):
            choices += [" and ".join(names) for names in needs]
    flat = {name: value for name, value in schema.items() if name not in _NOT_AT_THE_TOP}
    flat["type"] = "object"
    flat["properties"] = {
        name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in forms.items()
    }
    if required:
        flat["required"] = list(dict.fromkeys(required))
    if len(set(choices)) > 1:
        flat["description"] = f"{flat.get('description', '')} Give {', or '.join(choices)}.".strip()
    return flat


class _Simplifier:
    """Writes a schema with no references, one type for each value, and only the commonest keywords."""

    def __init__(self, root: Schema) -> None:
        self._root = root
        self._nodes = 0

    def simple(self, schema: Schema, depth: int = 0) -> Schema | None:
        """None for a value that cannot be described so, such as an object with no named properties."""
        self._nodes += 1
        if depth > _MAX_DEPTH or self._nodes > _MAX_NODES:
            return None
        schema = _resolved(schema, self._root)
        result = {name: schema[name] for name in _SIMPLE_KEYWORDS if name in schema}
        branches = [branch for combiner in _COMBINERS for branch in objects_in(schema.get(combiner))]
        if branches and "properties" not in schema:
            forms = (self.simple(branch, depth + 1) for branch in branches if branch.get("type") != "null")
            usable = [form for form in forms if form]
            return (usable[0] if len(usable) == 1 else {"anyOf": usable}) | result if usable else None
        values = [schema["const"]] if "const" in schema else schema.get("enum")
        if isinstance(values, list) and values and all(isinstance(value, str) for value in values):
            result["enum"] = values
        result["type"] = kind = _type_of(schema)
        if kind == "array":
            items = self.simple(as_object(schema.get("items")), depth + 1)
            return result | {"items": items} if items else None
        return self._with_properties(result, schema, depth) if kind == "object" else result

    def _with_properties(self, result: Schema, schema: Schema, depth: int) -> Schema | None:
        properties, required = {}, _required(schema)
        for name, form in as_object(schema.get("properties")).items():
            # A required one stays as it is: the endpoint may then refuse the tool, which is reported.
            if simple := self.simple(as_object(form), depth + 1) or (name in required and {"type": "object"}):
                properties[name] = simple
        if required := [name for name in required if name in properties]:
            result["required"] = required
        return result | {"properties": properties} if properties else None


def _type_of(schema: Schema) -> str:
    given = schema.get("type")
    kinds = given if isinstance(given, list) else [given]
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return next((kind for kind in kinds if isinstance(kind, str) and kind != "null"), implied)
