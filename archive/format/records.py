"""A row as a JSON record, and back."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import models

from archive.format.content import BY_NAME, EVERY_KEY, Section, Shape
from chat.core.text import UNSTORABLE
from profiles.strict_input import check_depth

CUT = "cut"
"""Release 0.1.0 ended a journal with a record of this type if its conversation was moved meanwhile."""
Record = dict[str, Any]
Values = dict[str, Any]
"""By a model's attribute names."""

# Far enough below what the columns hold that a counter can go on.
LARGEST = {"PositiveIntegerField": 2**31 - 1, "PositiveBigIntegerField": 2**53}
DEEPEST = 300
"""More than the API takes, since release 0.1.0 had no limit, and less than what exhausts the stack."""
ID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class BadRecord(ValueError):
    """Its text completes "the file cannot be read at some place: ..."."""


def largest_record() -> int:
    """JSON's escapes take up to six times the bytes, and an answer has reasoning beside its content."""
    return 16 * int(max(settings.XSESSION_MAX_MESSAGE_BYTES, settings.XSESSION_MAX_ANSWER_BYTES, 2**22))


@cache
def _fields(section_name: str) -> dict[str, Any]:
    section = BY_NAME[section_name]
    for name, field in section.outside.items():
        field.set_attributes_from_name(name)
    return {name: section.outside.get(name) or section.model._meta.get_field(name) for name in section.names}


def fields_of(section: Section) -> dict[str, Any]:
    return _fields(section.name)


def columns_of(section: Section) -> list[Any]:
    """Lists those of the section's fields that its table has."""
    return [field for name, field in fields_of(section).items() if name not in section.outside]


def to_record(section: Section, values: Values) -> Record:
    return {name: _plain(values[field.attname]) for name, field in fields_of(section).items()}


def to_values(section: Section, record: object) -> Values:
    if not isinstance(record, dict):
        raise BadRecord("it is not a record.")
    readers, values = _readers(section.name), {}
    for name, value in record.items():
        if name not in readers:
            raise BadRecord(f"it has the unknown field {name[:40]!a}. A newer xsession may read it.")
        attribute, read = readers[name]
        try:
            values[attribute] = read(value) if read and value is not None else value
        except (ValueError, TypeError, AttributeError, OverflowError):
            raise BadRecord(f"its {name} is not valid.") from None
    return values


def check(section: Section, values: Values) -> None:
    """Checks a record of a file from outside. What the server stored and verified goes back as it was."""
    for name, field in fields_of(section).items():
        if field.attname not in values:
            if name == "id" or not (field.has_default() or field.null or field.blank):
                raise BadRecord(f"it has no {name}.")
        elif not _suits(field, values[field.attname], section.shapes):
            raise BadRecord(f"its {name} is not valid.")


def _plain(value: Any) -> Any:
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return value


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    if time.tzinfo is None:
        raise ValueError
    return time.astimezone(UTC)


@cache
def _readers(section_name: str) -> dict[str, tuple[str, Callable[[Any], Any] | None]]:
    kinds: dict[str, Callable[[Any], Any]] = {"UUIDField": UUID, "ForeignKey": UUID, "DateTimeField": _time}
    fields = _fields(section_name)
    return {name: (field.attname, kinds.get(field.get_internal_type())) for name, field in fields.items()}


def _suits(field: Any, value: Any, shapes: Mapping[str, Shape]) -> bool:
    if value is None:
        return bool(field.null)
    if isinstance(field, models.CharField | models.TextField):
        if not isinstance(value, str) or UNSTORABLE.search(value):
            return False
        if field.choices:
            return any(value == choice for choice, _ in field.choices) or (field.blank and not value)
        return len(value) <= (field.max_length or len(value))
    if isinstance(field, models.BooleanField):
        return isinstance(value, bool)
    if isinstance(field, models.IntegerField):
        return type(value) is int and 0 <= value <= LARGEST.get(field.get_internal_type(), 2**15 - 1)
    if isinstance(field, models.JSONField):
        return value == field.get_default() or (_has_shape(value, shapes[field.name]) and _storable(value))
    return True


def _has_shape(value: Any, shape: Shape) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_has_shape(item, shape[0]) for item in value)
    if isinstance(shape, dict) and EVERY_KEY in shape:
        return isinstance(value, dict) and _has_shape(list(value.values()), [shape[EVERY_KEY]])
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_has_shape(value.get(key), shape[key]) for key in shape)
    if shape is UUID:
        return isinstance(value, str) and bool(ID.fullmatch(value))
    return isinstance(value, (int, float) if shape is float else shape)


def _storable(value: Any) -> bool:
    try:
        check_depth(value, DEEPEST)
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return False
    return not UNSTORABLE.search(text) and "\\u0000" not in text.replace("\\\\", "")
