"""Refuses input that would otherwise be passed over in silence: unknown names, and JSON nested too deep."""

import difflib
import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from rest_framework import serializers

from profiles.tenants.errors import Refusal

DEEPEST = 100
"""Far below the depth at which copying, storing or encoding a value runs out of stack."""
MOST_NAMED = 20
LONGEST_NAME = 100

Problem = tuple[str, str]
"""A field's dotted name, and what is wrong with it."""


def parse_json(raw: str | bytes, **options: Any) -> Any:
    """`json.loads`, which also raises ValueError for a value that is nested too deep."""
    try:
        value = json.loads(raw, **options)
    except RecursionError:
        raise _too_deep() from None
    check_depth(value)
    return value


def parse_finite_json(raw: str | bytes) -> Any:
    """`parse_json` for a value that will be sent on. It refuses NaN, and numbers that parse as infinite."""
    return parse_json(raw, parse_float=_finite, parse_constant=_finite)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:30]} is no number that JSON can carry.")
    return number


def check_depth(value: Any, deepest: int = DEEPEST) -> None:
    """Raises ValueError if a parsed JSON value has more than `deepest` levels."""
    level = [value]
    for _ in range(deepest + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep()


def refuse_unknown(given: Iterable[str], known: Collection[str], *, kind: str = "field") -> None:
    """Raises `invalid` for the names that are not known, each with the nearest one that is."""
    refuse((name, describe_unknown(name, known, kind)) for name in given if name not in known)


def refuse_unknown_fields(
    form: serializers.BaseSerializer[Any], data: Any, *, besides: Collection[str] = ()
) -> None:
    """The same for data that a serializer is about to read, at every depth.

    A serializer may name `ignored_fields`, which pass, and `ignored_if_empty`, which pass with no value.
    """
    refuse(_unknown_fields(form, data, "", besides))


def refuse(problems: Iterable[Problem]) -> None:
    """Raises `invalid` if there is any problem."""
    # A name is quoted, and may hold half a character.
    named = {
        name[:LONGEST_NAME].encode(errors="replace").decode(): text
        for name, text in islice(problems, MOST_NAMED)
    }
    if named:
        message = " ".join(f"{name}: {text}" for name, text in named.items())
        raise Refusal("invalid", message, extra={"fields": {name: [text] for name, text in named.items()}})


def describe_unknown(name: str, known: Collection[str], kind: str) -> str:
    if not known:
        return f"Unknown {kind}. None is taken here."
    typed = name[:LONGEST_NAME].strip().lower()
    if close := difflib.get_close_matches(typed, known, n=1):
        return f"Unknown {kind}. Did you mean {close[0]}?"
    return f"Unknown {kind}. The known ones are {', '.join(sorted(known))}."


def _unknown_fields(field: Any, data: Any, path: str, besides: Collection[str] = ()) -> Iterator[Problem]:
    if isinstance(field, serializers.Serializer) and isinstance(data, Mapping):
        writable = {name: each for name, each in field.fields.items() if not each.read_only}
        ignored = {*besides, *getattr(field, "ignored_fields", ())}
        for name, value in data.items():
            if name in writable:
                yield from _unknown_fields(writable[name], value, f"{path}{name}.")
            elif name not in ignored and (value or name not in getattr(field, "ignored_if_empty", ())):
                yield path + name, describe_unknown(name, writable, "field")
    elif isinstance(child := getattr(field, "child", None), serializers.BaseSerializer):
        items = data.values() if isinstance(data, Mapping) else data if isinstance(data, list) else ()
        for item in items:
            yield from _unknown_fields(child, item, path)


def _too_deep() -> ValueError:
    return ValueError(f"It is nested more than {DEEPEST} deep.")
