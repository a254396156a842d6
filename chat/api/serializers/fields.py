from typing import Any

from rest_framework import serializers

from chat.core.text import UNSTORABLE
from chat.sessions.values import ID_RULE, tidy_id


class TextField(serializers.CharField):
    """Long text, kept exactly as it was typed."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, **kwargs)
        # The stock checks for these characters take a third of a second on a large message.
        self.validators = []

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if found := UNSTORABLE.search(data):
            raise serializers.ValidationError(
                f"Character {found.start() + 1} is U+{ord(found[0]):04X}, which is not text. Remove it."
            )
        if not self.allow_blank and not data.strip():
            self.fail("blank")
        return data


class SessionIdField(serializers.CharField):
    """No session is null to a client, and empty in the database."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, allow_null=True, allow_blank=True, **kwargs)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation("" if data is None else data)

    def to_internal_value(self, data: Any) -> str:
        if key := tidy_id(super().to_internal_value(data)):
            return key
        raise serializers.ValidationError(ID_RULE)

    def to_representation(self, value: str) -> Any:
        return value or None
