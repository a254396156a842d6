"""Makes `icontains`, `iexact`, `istartswith` and `iendswith` ignore the case of every letter.

Django's own leave that to the database. SQLite knows only the ASCII letters, and so does a PostgreSQL in
the C locale. These spell each letter out, as in `[éÉ][tT][éÉ]`.
"""

import functools
import re
from collections import defaultdict
from typing import Any

from django.db.models import CharField, TextField, lookups

LONGEST = 1000
"""Both databases limit a pattern's size."""
LAST_CASED = 0x1E943


@functools.cache
def _cases() -> dict[str, str]:
    """For each letter that has more than one case, all of them."""
    alike = defaultdict[str, str](str)
    for letter in map(chr, range(LAST_CASED + 1)):
        if (upper := letter.upper()) != letter.lower():
            alike[(upper if len(upper) == 1 else letter).lower()[0]] += letter
    return {letter: letters for letters in alike.values() if len(letters) > 1 for letter in letters}


class _AnyCase(lookups.Lookup):  # type: ignore[type-arg]
    from_start = to_end = False

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str):
            return self.as_sql(compiler, connection)
        column, parameters = compiler.compile(self.lhs)
        if len(self.rhs) > LONGEST:
            return f"{column} REGEXP %s", [*parameters, self._regex()]
        letters = "".join(f"[{each}]" if len(each) > 1 or each in "*?[" else each for each in self._letters())
        pattern = "*" * (not self.from_start) + letters + "*" * (not self.to_end)
        return f"{column} GLOB %s", [*parameters, pattern]

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str) or len(self.rhs) > LONGEST:
            return self.as_sql(compiler, connection)
        column, parameters = compiler.compile(self.lhs)
        return f"{column} ~ %s", [*parameters, self._regex()]

    def _regex(self) -> str:
        letters = "".join(f"[{each}]" if len(each) > 1 else re.escape(each) for each in self._letters())
        return "^" * self.from_start + letters + r"\Z" * self.to_end

    def _letters(self) -> list[str]:
        return [_cases().get(letter, letter) for letter in self.rhs]


class IContains(_AnyCase, lookups.IContains):
    pass


class IStartsWith(_AnyCase, lookups.IStartsWith):
    from_start = True


class IEndsWith(_AnyCase, lookups.IEndsWith):
    to_end = True


class IExact(_AnyCase, lookups.IExact):  # type: ignore[type-arg]
    from_start = to_end = True

    def _letters(self) -> list[str]:
        """It finds people by name, so a look-alike such as the Kelvin sign must not pass for a K."""
        return [
            "".join(case for case in cases if case.isascii() == letter.isascii())
            for letter, cases in zip(self.rhs, super()._letters(), strict=True)
        ]


for lookup in (IContains, IStartsWith, IEndsWith, IExact):
    CharField.register_lookup(lookup)
    TextField.register_lookup(lookup)
