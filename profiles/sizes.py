"""Sizes and counts, as people type them and as they are shown. A GB is 10^9 bytes, and a GiB 2^30."""

import re
from collections.abc import Mapping
from decimal import Decimal

DECIMAL = {"KB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12}
BINARY = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}

_BYTES = dict.fromkeys(("", "b", "byte", "bytes"), 1) | {
    spelling: size
    for unit, size in (DECIMAL | BINARY).items()
    for spelling in (unit.lower(), unit.lower().removesuffix("b"))
}
_COUNTS = {"": 1, "k": 10**3, "m": 10**6, "million": 10**6, "b": 10**9, "billion": 10**9}
_AMOUNT = re.compile(r"([\d.,]{1,30})([a-z]*)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def parse_size(text: str) -> int | None:
    """Reads `10GB`, `1.5 GiB`, `500m` or a number of bytes. None if it is no size."""
    return _parse(text, _BYTES)


def parse_count(text: str) -> int | None:
    """Reads `25`, `1,000,000`, `500k` or `2.5M`. None if it is no count."""
    return _parse(text, _COUNTS)


def rounded_size(size: int) -> str:
    for unit, factor in reversed(DECIMAL.items()):
        if size >= factor:
            return f"{size / factor:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size} byte{'s' * (size != 1)}"


def exact_size(size: int) -> str:
    """The shortest spelling that `parse_size` reads back as the same size."""
    units = (DECIMAL | BINARY).items()
    spellings = [
        f"{(Decimal(size) / factor).normalize():f} {unit}" for unit, factor in units if size >= factor
    ]
    return min((each for each in spellings if parse_size(each) == size), key=len, default=rounded_size(size))


def _parse(text: str, units: Mapping[str, int]) -> int | None:
    found = _AMOUNT.fullmatch(re.sub(r"[\s_\ufeff]", "", text).lower())
    if not found or found[2] not in units:
        return None
    number, factor = found[1].replace(",", "" if _GROUPED.fullmatch(found[1]) else "."), units[found[2]]
    # With no unit, 1.000 is a thousand in much of the world, and must not be read as 1.
    if not re.fullmatch(r"\d+" if factor == 1 else r"\d*\.?\d+", number):
        return None
    return round(Decimal(number) * factor)
