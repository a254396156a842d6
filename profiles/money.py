"""Amounts of the installation's one currency, as people type them and as they are added up."""

import re
from decimal import Decimal
from typing import Any

from rest_framework import serializers

NANOS = 10**9

_GROUPED = re.compile(r"\d{1,3}(,\d{3})+\.\d*|\d{1,3}(,\d{3}){2,}")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")


def to_nanos(amount: Decimal) -> int:
    return round(amount * NANOS)


def from_nanos(nanos: int) -> Decimal:
    return Decimal(nanos) / NANOS


def plain(amount: Decimal) -> str:
    """Writes an amount with no exponent and no trailing zeros."""
    return f"{amount.normalize():f}"


class MoneyField(serializers.DecimalField):
    """Takes `2.5`, `$2.50`, `2,50 €` and `1,000.00`. Sent as a string, so that no digit is lost."""

    def __init__(self, *, max_digits: int = 15, decimal_places: int = 6, **kwargs: Any) -> None:
        super().__init__(max_digits, decimal_places, min_value=Decimal(0), **kwargs)

    def to_internal_value(self, data: Any) -> Decimal:
        if isinstance(data, str):
            data = "".join(data.split()).strip("\ufeff$€£¥₺₽₹")
            if _AMBIGUOUS.fullmatch(data):
                raise serializers.ValidationError(
                    f"The comma in {data} could mean two things. "
                    f"Write {data.replace(',', '')} or {data.replace(',', '.')}."
                )
            data = data.replace(",", "" if _GROUPED.fullmatch(data) else ".")
        return abs(amount) if (amount := super().to_internal_value(data)).is_zero() else amount

    def to_representation(self, value: Any) -> str:
        return plain(value)


class NanosField(MoneyField):
    """An amount that is stored in billionths."""

    def run_validation(self, data: Any = serializers.empty) -> Any:
        amount = super().run_validation(data)
        return None if amount is None else to_nanos(amount)

    def to_representation(self, value: Any) -> str:
        return plain(from_nanos(value))
