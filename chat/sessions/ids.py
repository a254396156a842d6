"""A session's id, which may be one that another system issued."""

from typing import Any

from rest_framework import serializers

from profiles.tenants.errors import invalid

LONGEST = 200
# What comes along when an id is copied out of a model's answer.
_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'`"
_RULE = f"A session's id is 1 to {LONGEST} printable characters, not only dots, with no space or slash."


def tidy_id(text: str) -> str:
    """Empty if it can be no id. Letter case is kept: it may matter to the system that issued it."""
    key = text.strip(_WRAPPING)
    valid = len(key) <= LONGEST and key.isprintable() and key.strip(".") and not {" ", "/"} & set(key)
    return key if valid else ""


def checked_id(text: str, *, field: str) -> str:
    if key := tidy_id(text):
        return key
    raise invalid(field, _RULE)


class SessionIdField(serializers.CharField):
    """No session is null to a client, and empty in the database."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, allow_null=True, allow_blank=True, **kwargs)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation("" if data is None else data)

    def to_internal_value(self, data: Any) -> str:
        if key := tidy_id(super().to_internal_value(data)):
            return key
        raise serializers.ValidationError(_RULE)

    def to_representation(self, value: str) -> Any:
        return value or None
