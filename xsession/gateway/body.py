"""Reads values from a client's JSON body, and names the field when one is of the wrong kind."""

from typing import Any, TypeVar

from chat.core.text import UNSTORABLE
from profiles.strict_input import parse_finite_json
from profiles.tenants.errors import Refusal, invalid

T = TypeVar("T")
Object = dict[str, Any]

KINDS = {dict: "an object", list: "an array", str: "a string", int: "a whole number", bool: "true or false"}


def read_body(raw: bytes) -> Object:
    """Parses the body. A member that is null counts as absent."""
    try:
        body = parse_finite_json(raw)
    except ValueError as error:
        raise Refusal("parse_error", f"The body is not valid JSON: {error}") from None
    return {name: value for name, value in expect(dict, body, "body").items() if value is not None}


def expect(kind: type[T], value: object, name: str) -> T:
    if type(value) is not kind:
        raise invalid(name, f"{name} must be {KINDS[kind]}.")
    return value


def text(value: object, name: str) -> str:
    """Reads a string, and replaces what cannot be stored: refusing a tool's result would end its task."""
    return UNSTORABLE.sub("\ufffd", expect(str, value, name))


def objects(value: object, name: str) -> list[Object]:
    """Reads an array of objects, which may be absent."""
    return [expect(dict, each, f"{name}[{at}]") for at, each in enumerate(expect(list, value or [], name))]


def parts(content: object, name: str) -> list[Object]:
    """Reads content that is a string or an array of parts."""
    found = [{"type": "text", "text": content}] if isinstance(content, str) else objects(content, name)
    for part in found:
        expect(str, part.get("type"), f"{name}.type")
    return found


def member(parent: Object, name: str) -> Object:
    """Reads an object that may be absent."""
    return expect(dict, parent.get(name) or {}, name)


def number(parent: Object, name: str) -> float | None:
    value = parent.get(name)
    if value is None or type(value) is int or type(value) is float:
        return value
    raise invalid(name, f"{name} must be a number.")


def positive(parent: Object, name: str) -> int | None:
    if parent.get(name) is None:
        return None
    if (value := expect(int, parent[name], name)) < 1:
        raise invalid(name, f"{name} must be at least 1.")
    return value


def strings(parent: Object, name: str) -> tuple[str, ...]:
    """Reads a string or an array of them, which may be absent."""
    value = parent.get(name, [])
    return tuple(text(each, name) for each in expect(list, [value] if type(value) is str else value, name))


def without(body: Object, *names: str) -> Object:
    return {name: value for name, value in body.items() if name not in names}
